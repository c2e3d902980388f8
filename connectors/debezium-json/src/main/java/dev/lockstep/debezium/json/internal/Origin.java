package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonParser;
import dev.lockstep.format.internal.error.ErrorCode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The {@code source} block of the current event: where and when its change was made. */
final class Origin {
    private final FieldNames fields = new FieldNames();
    private final TextField database = new TextField();
    private final TextField schema = new TextField();
    private final TextField table = new TextField();
    private final TextField snapshot = new TextField();
    private final TextField txId = new TextField();
    private final TextField gtid = new TextField();
    private boolean present;
    private long millis;
    private long micros;

    void clear() {
        database.clear();
        schema.clear();
        table.clear();
        snapshot.clear();
        txId.clear();
        gtid.clear();
        present = false;
        millis = 0;
        micros = 0;
    }

    void read(JsonParser json) throws IOException {
        present = true;
        for (String name = fields.first(json); name != null; name = fields.next(json)) {
            switch (name) {
                case "db" -> database.read(json);
                case "schema" -> schema.read(json);
                case "table" -> table.read(json);
                case "snapshot" -> snapshot.read(json);
                case "txId" -> txId.read(json);
                case "gtid" -> gtid.read(json);
                case "ts_ms" -> millis = Event.integer(json, 0);
                case "ts_us" -> micros = Event.integer(json, 0);
                default -> json.skipChildren();
            }
        }
    }

    boolean isPresent() {
        return present;
    }

    /** The table's schema. In MySQL that is its database. */
    @Nullable
    String schema() {
        return schema.text() != null ? schema.text() : database.text();
    }

    String table() {
        String name = table.text();
        if (name == null) {
            throw ErrorCode.EVENT_MALFORMED.error("the event names no table in source.table");
        }
        return name;
    }

    /** The database's own id of the transaction. */
    @Nullable
    String transaction() {
        return txId.text() != null ? txId.text() : gtid.text();
    }

    long micros() {
        return micros != 0 ? micros : millis * 1000;
    }

    /** The row's place in a snapshot, in Debezium's words, such as {@code first} or {@code last}. */
    String snapshot() {
        String place = snapshot.text();
        return place == null ? "false" : place;
    }

    boolean isSnapshot() {
        return !snapshot().equals("false");
    }
}
