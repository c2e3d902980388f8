package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.row.SentColumn;
import java.util.List;
import org.apache.kafka.connect.data.Struct;

/**
 * One of Debezium's change records.
 *
 * @param table the table's OID
 * @param name what the table was called at that point of the log
 */
public record ChangeEvent(long table, RelationName name, Struct value) {
    static ChangeEvent of(Struct value) {
        Struct source = value.getStruct("source");
        String schema = source.getString("schema");
        RelationName name = new RelationName(RelationMessageRewriter.withoutLabel(schema), source.getString("table"));
        return new ChangeEvent(RelationMessageRewriter.tableOf(schema), name, value);
    }

    public long transaction() {
        return value.getStruct("source").getInt64("txId");
    }

    /** The columns of {@link #image}. */
    public List<SentColumn> columns() {
        return image().schema().fields().stream()
                .map(field -> SentColumn.parse(field.name()))
                .toList();
    }

    /** The new row, or else the old one. A TRUNCATE has neither. */
    Struct image() {
        Struct after = value.getStruct("after");
        return after == null ? value.getStruct("before") : after;
    }

    public TableChange.Operation operation() {
        String code = value.getString("op");
        return switch (code) {
            case "c" -> TableChange.Operation.INSERT;
            case "u" -> TableChange.Operation.UPDATE;
            case "d" -> TableChange.Operation.DELETE;
            case "t" -> TableChange.Operation.TRUNCATE;
            default -> throw ErrorCode.INTERNAL.error("Debezium streamed the operation " + code);
        };
    }
}
