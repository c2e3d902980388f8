package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A column as the store has it.
 *
 * @param isKept whether the store wants its values
 * @param isAltered whether it does without them for now, because the column is gone
 */
public record StoredColumn(Column column, ColumnOrigin origin, boolean isKey, boolean isKept, boolean isAltered) {
    /** In order. Their origins are empty before the table's first snapshot. */
    public static List<StoredColumn> allOf(TypedTable table) {
        Schema schema = table.relation().schema();
        List<ColumnOrigin> origins = table.origin().isEmpty()
                ? Collections.nCopies(schema.columns().size(), ColumnOrigin.ABSENT)
                : TableOrigin.columnsOf(table);
        return IntStream.range(0, origins.size())
                .mapToObj(index -> {
                    Column column = schema.columns().get(index);
                    boolean isKey = schema.key().orElse(List.of()).contains(index);
                    boolean isKept = !origins.get(index).isGenerated()
                            && !table.omitted().contains(column.name());
                    boolean isAltered = !isKey && table.altered().contains(column.name());
                    return new StoredColumn(column, origins.get(index), isKey, isKept, isAltered);
                })
                .toList();
    }

    public String name() {
        return column.name();
    }

    /** Whether each row that the store is given must have its value. */
    public boolean isFilled() {
        return isKept && !isAltered;
    }

    /** Its former names, and then the stored one. */
    public Stream<String> names() {
        return Stream.concat(origin.formerNames().stream(), Stream.of(name()));
    }
}
