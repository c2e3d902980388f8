package dev.lockstep.benchmarks.workload;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/**
 * A source table and the rows that it receives. A row maps column names, in column order, to values.
 *
 * @param rows the rows to insert, at a scale factor
 * @param edit how an update changes a row; a table without one only receives inserts
 */
public record Table(
        String name,
        List<Column> columns,
        List<String> primaryKey,
        DoubleFunction<Stream<Map<String, Object>>> rows,
        Optional<Edit> edit) {

    /** A column that is never null, with a type that PostgreSQL and Flink spell alike. */
    public record Column(String name, String type) {}

    /** Changes some columns of a row in place, and leaves its key alone. */
    @FunctionalInterface
    public interface Edit {
        void apply(Map<String, Object> row, Random random);
    }

    /** A row of these values, in column order. */
    public Map<String, Object> row(Object... values) {
        Map<String, Object> row = new LinkedHashMap<>();
        for (int column = 0; column < values.length; column++) {
            row.put(columns.get(column).name(), values[column]);
        }
        return row;
    }

    /** The body of this table's CREATE TABLE, which ends with its primary key. */
    public String definition() {
        return columns.stream()
                        .map(column -> "  " + column.name() + " " + column.type() + " NOT NULL,\n")
                        .collect(joining())
                + "  PRIMARY KEY (" + String.join(", ", primaryKey) + ")";
    }
}
