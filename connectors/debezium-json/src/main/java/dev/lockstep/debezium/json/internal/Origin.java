package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.internal.error.ErrorCode;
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
    private final IntegerField millis = new IntegerField(0);
    private final IntegerField micros = new IntegerField(0);
    private boolean present;

    void clear() {
        database.clear();
        schema.clear();
        table.clear();
        snapshot.clear();
        txId.clear();
        gtid.clear();
        present = false;
        millis.clear();
        micros.clear();
    }

    void read(JsonScanner json) {
        present = true;
        for (String name = fields.first(json); name != null; name = fields.next(json)) {
            switch (name) {
                case "db" -> database.read(json, name);
                case "schema" -> schema.read(json, name);
                case "table" -> table.read(json, name);
                case "snapshot" -> snapshot.read(json, name);
                case "txId" -> txId.read(json, name);
                case "gtid" -> gtid.read(json, name);
                case "ts_ms" -> millis.read(json, name);
                case "ts_us" -> micros.read(json, name);
                default -> json.skipValue();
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
        return micros.value() != 0 ? micros.value() : millis.value() * 1000;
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
