package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.RelationName;
import org.apache.kafka.connect.data.Struct;

/**
 * One of Debezium's change records.
 *
 * @param table the table's OID
 * @param name what the table was called at that point of the log
 */
record ChangeEvent(long table, RelationName name, Struct value) {
    static ChangeEvent of(Struct value) {
        Struct source = value.getStruct("source");
        String schema = source.getString("schema");
        RelationName name = new RelationName(LabelledStream.withoutLabel(schema), source.getString("table"));
        return new ChangeEvent(LabelledStream.tableOf(schema), name, value);
    }

    long transaction() {
        return value.getStruct("source").getInt64("txId");
    }

    /** The new row, or else the old one. A TRUNCATE has neither. */
    Struct image() {
        Struct after = value.getStruct("after");
        return after == null ? value.getStruct("before") : after;
    }

    RowChange.Operation operation() {
        String code = value.getString("op");
        return switch (code) {
            case "c" -> RowChange.Operation.INSERT;
            case "u" -> RowChange.Operation.UPDATE;
            case "d" -> RowChange.Operation.DELETE;
            case "t" -> RowChange.Operation.TRUNCATE;
            default -> throw ErrorCode.INTERNAL.error("Debezium streamed the operation " + code);
        };
    }
}
