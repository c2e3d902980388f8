package dev.lockstep.mysql.source.internal.log;

import static io.debezium.config.CommonConnectorConfig.EventProcessingFailureHandlingMode.FAIL;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import io.debezium.connector.binlog.event.RowDeserializers;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Some changed rows of one table. They are decoded only on demand, so a table that is not followed can have any type. */
public final class LoggedRows implements LogEntry {
    /** Keeps a zero date apart from null. */
    private static final boolean KEEP_INVALID_DATES = true;

    private final TableMap table;
    private final LogEvent event;

    /** Takes one row's cells as Debezium decodes them, in the order of the table's columns. */
    @FunctionalInterface
    public interface Listener {
        void accept(Serializable @Nullable [] before, Serializable @Nullable [] after);
    }

    LoggedRows(TableMap table, LogEvent event) {
        this.table = table;
        this.event = event;
    }

    public TableMap table() {
        return table;
    }

    /** Fails with SOURCE_SETUP if the event holds less than whole rows, and with SCHEMA_CHANGED at an unknown type. */
    public void read(Listener rows) {
        if (event.kind() == EventKind.PARTIAL_UPDATE) {
            throw inPart("binlog_row_value_options = PARTIAL_JSON");
        }
        try {
            Map<Long, TableMapEventData> maps = Map.of(table.id(), table.forDebezium());
            ByteArrayInputStream in = new ByteArrayInputStream(plainBody());
            switch (event.kind()) {
                case INSERT ->
                    new RowDeserializers.WriteRowsDeserializer(maps, FAIL, KEEP_INVALID_DATES)
                            .deserialize(in)
                            .getRows()
                            .forEach(row -> rows.accept(null, whole(row)));
                case DELETE ->
                    new RowDeserializers.DeleteRowsDeserializer(maps, FAIL, KEEP_INVALID_DATES)
                            .deserialize(in)
                            .getRows()
                            .forEach(row -> rows.accept(whole(row), null));
                default ->
                    new RowDeserializers.UpdateRowsDeserializer(maps, FAIL, KEEP_INVALID_DATES)
                            .deserialize(in)
                            .getRows()
                            .forEach(pair -> rows.accept(whole(pair.getKey()), whole(pair.getValue())));
            }
        } catch (IOException e) {
            throw ErrorCode.SCHEMA_CHANGED.error("the table's rows cannot be decoded: " + e.getMessage(), e);
        }
    }

    private Serializable[] whole(Serializable[] row) {
        if (row.length != table.width()) {
            throw inPart("a binlog_row_image other than FULL");
        }
        return row;
    }

    private static LockstepException inPart(String setting) {
        return ErrorCode.SOURCE_SETUP.error("a session with " + setting + " has logged only a part of some rows");
    }

    /** The event in its first and simplest version: no extra data, and no compression. */
    private byte[] plainBody() {
        ByteBuffer body = event.body();
        byte[] idAndFlags = LogEvent.take(body, 8);
        if (event.hasExtraData()) {
            LogEvent.skip(body, (body.getShort() & 0xFFFF) - 2);
        }
        int start = body.position();
        long bitmapBytes = (LogEvent.packed(body) + 7) / 8 * (event.kind() == EventKind.UPDATE ? 2 : 1);
        int columnsLength = (int) (body.position() - start + bitmapBytes);
        byte[] columns = LogEvent.take(body.position(start), columnsLength);
        byte[] rows = event.isCompressed() ? Compression.inflate(body) : LogEvent.take(body, body.remaining());
        return ByteBuffer.allocate(idAndFlags.length + columns.length + rows.length)
                .put(idAndFlags)
                .put(columns)
                .put(rows)
                .array();
    }
}
