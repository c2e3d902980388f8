package dev.lockstep.format.internal.type;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * The columns of a table or view.
 *
 * @param key the indexes of the columns that tell rows apart, with nulls counting as equal. It is absent where rows may
 *     repeat, and an empty list where there is at most one row.
 */
public record Schema(List<Column> columns, Optional<List<Integer>> key) {
    public Schema {
        columns = List.copyOf(columns);
        key = key.map(List::copyOf);
    }

    public List<Type> types() {
        return columns.stream().map(Column::type).toList();
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** For people, as in {@code (id integer NOT NULL, name text, key (id))}. */
    public String describe() {
        StringJoiner parts = new StringJoiner(", ", "(", ")");
        columns.forEach(
                column -> parts.add(column.name() + " " + column.type() + (column.nullable() ? "" : " NOT NULL")));
        key.ifPresent(indexes -> parts.add(indexes.stream().map(names()::get).collect(joining(", ", "key (", ")"))));
        return parts.toString();
    }

    /** The columns by which rows are ordered: the key, or else all of them. */
    public List<Integer> orderColumns() {
        return key.orElseGet(() -> IntStream.range(0, columns.size()).boxed().toList());
    }
}
