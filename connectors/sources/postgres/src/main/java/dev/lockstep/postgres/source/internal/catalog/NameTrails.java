package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The {@link NameTrail}s of a stored table's schema, of the table and of its kept columns. They are part of its origin, and go on
 * following the catalog while the table waits for a repair.
 *
 * @param columnsStamp the {@link TableDefinition#columnsStamp} that the columns' trails go by
 * @param columns by the attnum that the origin has for each. Their holders are columns of the table's holder.
 */
public record NameTrails(NameTrail schema, NameTrail table, long columnsStamp, Map<Integer, NameTrail> columns) {
    private static final NameTrail NOWHERE = new NameTrail(NameTrail.NOBODY, List.of());

    static final NameTrails NONE = new NameTrails(NOWHERE, NOWHERE, TableOrigin.UNKNOWN, Map.of());

    /** A table's trails. For an origin of an older format, they lead to the stored table itself. */
    static NameTrails of(TypedTable table) {
        TableOrigin origin = TableOrigin.of(table);
        return origin.traces()
                .trails()
                .orElseGet(() -> new NameTrails(
                        new NameTrail(
                                NameTrail.NOBODY,
                                Optional.ofNullable(table.name().schema()).stream()
                                        .toList()),
                        new NameTrail(origin.table(), List.of(table.name().name())),
                        TableOrigin.UNKNOWN,
                        Map.of()));
    }

    /** The trail of one of a table's columns, also of one that has only just been asked for. */
    NameTrail of(StoredColumn column, TypedTable stored) {
        NameTrail known = columns.get(column.origin().number());
        if (known != null) {
            return known;
        }
        List<String> others = stored.relation().schema().names();
        return new NameTrail(
                table.holder() == TableOrigin.of(stored).table()
                        ? column.origin().number()
                        : NameTrail.NOBODY,
                column.names()
                        .filter(name -> name.equals(column.name()) || !others.contains(name))
                        .toList());
    }

    NameTrails with(NameTrail newSchema, NameTrail newTable) {
        return new NameTrails(newSchema, newTable, columnsStamp, columns);
    }

    boolean haveSameHoldersAndNames(NameTrails other) {
        return schema.hasSameHolderAndNames(other.schema)
                && table.hasSameHolderAndNames(other.table)
                && columns.keySet().equals(other.columns.keySet())
                && columns.entrySet().stream()
                        .allMatch(column -> column.getValue()
                                .hasSameHolderAndNames(other.columns.getOrDefault(column.getKey(), column.getValue())));
    }

    long untraceableCount() {
        return Stream.concat(Stream.of(table), columns.values().stream())
                .filter(trail -> trail.holder() == NameTrail.UNTRACEABLE)
                .count();
    }

    String text() {
        StringJoiner text = new StringJoiner(" ").add(schema.text()).add(table.text());
        text.add(Long.toString(columnsStamp));
        new TreeMap<>(columns).forEach((number, trail) -> text.add(number + "/" + trail.text()));
        return text.toString();
    }

    static NameTrails parse(List<String> words) {
        return new NameTrails(
                NameTrail.parse(words.get(0)),
                NameTrail.parse(words.get(1)),
                Long.parseLong(words.get(2)),
                words.stream()
                        .skip(3)
                        .map(word -> word.split("/", 2))
                        .collect(Collectors.toMap(
                                column -> Integer.parseInt(column[0]), column -> NameTrail.parse(column[1]))));
    }
}
