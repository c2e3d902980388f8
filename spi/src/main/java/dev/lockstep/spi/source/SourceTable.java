package dev.lockstep.spi.source;

import dev.lockstep.format.Columns;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table of the store, as {@link StoreState} lists it. It is immutable. A new snapshot may give the table other columns, and the store then refuses rows that were made for the old ones. */
public interface SourceTable {
    /** Tells the table from the store's others. It is small, and never changes. */
    int number();

    /** The schema that the flow names, such as {@code public}, if it names one. */
    Optional<String> schemaName();

    /** The name without its schema, with SQL's quoting and case folding undone. */
    String tableName();

    /** The columns, in the order in which a {@link ChangeBatch} takes their values. */
    Columns columns();

    /** The columns that the store does not keep. Their values are ignored, so null will do. None is in the key. */
    Set<String> omitted();

    /** The columns that were {@linkplain TableReporter#columnsChanged reported as changed} since the last snapshot. */
    Set<String> altered();

    /** What the source noted at the snapshot, to tell the table from a later one of the same name. It is empty by default. */
    String origin();

    /** The same table with a note, which the store keeps if this is what {@link ChangeWriter#beginSnapshot} is given. */
    SourceTable withOrigin(String origin);

    /** Puts a row's values into the order of the columns. It ignores other names, and refuses a row that lacks a column. */
    default @Nullable Object[] valuesOf(Map<String, ? extends @Nullable Object> row) {
        return pick(columns().names(), row);
    }

    /** The same for the columns that identify a row: those of the key, or all if there is no key. */
    default @Nullable Object[] keyOf(Map<String, ? extends @Nullable Object> row) {
        return pick(columns().key().orElseGet(columns()::names), row);
    }

    private @Nullable Object[] pick(List<String> names, Map<String, ? extends @Nullable Object> row) {
        @Nullable Object[] values = new Object[names.size()];
        for (int index = 0; index < values.length; index++) {
            String name = names.get(index);
            if (!row.containsKey(name)
                    && !omitted().contains(name)
                    && !altered().contains(name)) {
                throw ErrorCode.VALUE_INVALID
                        .error("the row has no value for this column")
                        .with(
                                Fact.TABLE,
                                schemaName().map(schema -> schema + ".").orElse("") + tableName())
                        .with(Fact.COLUMN, name);
            }
            values[index] = row.get(name);
        }
        return values;
    }
}
