package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.lockstep.format.internal.type.RelationName;
import java.io.IOException;
import java.nio.ByteBuffer;

/** What the log says of a table before its rows: its name and the types of its columns. */
public final class TableMap {
    private static final int ID_BYTES = 6;

    private final LogEvent event;
    private final long id;
    private final RelationName name;
    private final byte[] types;
    private final int requiredBytes;

    TableMap(LogEvent event) {
        this.event = event;
        ByteBuffer body = event.body();
        id = idIn(body);
        name = new RelationName(takeName(body), takeName(body));
        types = LogEvent.take(body, (int) LogEvent.packed(body));
        LogEvent.skip(body, LogEvent.packed(body));
        requiredBytes = body.position() + (types.length + 7) / 8;
    }

    /** Moves past the table's id and the flags, with which events of rows start too. */
    static long idIn(ByteBuffer body) {
        long id = LogEvent.unsigned(body, ID_BYTES);
        LogEvent.skip(body, 2);
        return id;
    }

    private static String takeName(ByteBuffer body) {
        String name = new String(LogEvent.take(body, body.get() & 0xFF), UTF_8);
        LogEvent.skip(body, 1);
        return name;
    }

    long id() {
        return id;
    }

    public RelationName name() {
        return name;
    }

    public int width() {
        return types.length;
    }

    /** The server's number for a column's type. */
    public int type(int column) {
        return types[column] & 0xFF;
    }

    /** The optional part is left out, since the two servers differ in it. */
    TableMapEventData forDebezium() throws IOException {
        return new TableMapEventDataDeserializer()
                .deserialize(new ByteArrayInputStream(LogEvent.take(event.body(), requiredBytes)));
    }
}
