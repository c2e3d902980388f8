package dev.lockstep.postgres.source.internal.row;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.postgres.source.internal.catalog.ColumnTypes;
import java.util.List;
import java.util.Optional;
import org.postgresql.core.Oid;

/**
 * A column as the log has it at some point.
 *
 * @param identifiesRows whether an old row holds its value
 * @param type the OID of its declared type
 */
public record SentColumn(String name, boolean identifiesRows, long type, int modifier) {
    /** The column that names a row's partition. The log gives its value as the OID of the event's table. */
    public static final SentColumn PARTITION = new SentColumn(Relation.PARTITION.name(), true, Oid.OID, -1);

    /** Of an array, an enum or a domain, the log tells only the OID, so here it is a type of {@link Kind#OTHER}. */
    Column column() {
        return new Column(name, ColumnTypes.of(type, modifier, Kind.OTHER.sqlName()), true);
    }

    public static Schema schemaOf(List<SentColumn> columns) {
        return new Schema(columns.stream().map(SentColumn::column).toList(), Optional.empty());
    }
}
