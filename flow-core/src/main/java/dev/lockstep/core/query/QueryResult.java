package dev.lockstep.core.query;

import dev.lockstep.format.Columns;
import dev.lockstep.format.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A query's rows, in the order of its ORDER BY and then of its columns. All were computed before the query returned, and they
 * hold nothing in the store. A large result lies in temporary files, so close it. It closes with its engine too. One thread can go through it once.
 *
 * <pre>{@code
 * try (QueryResult result = engine.query("SELECT * FROM revenue ORDER BY revenue DESC LIMIT ?", 10)) {
 *     result.forEach(System.out::println);
 * }
 * }</pre>
 */
public interface QueryResult extends Iterable<Row>, AutoCloseable {
    /** The result's columns, of which two may have the same name. */
    Columns columns();

    /** The version at which every view and table was read. */
    long version();

    /** The name of a paused view that the query read, if that is why the version is no later. */
    Optional<String> heldBackBy();

    /** The number of rows in the result. */
    long rowCount();

    /** How many rows of tables and views the query read. */
    long rowsRead();

    /** Reads all rows into a list, and closes the result. */
    default List<Row> toList() {
        try (this) {
            List<Row> rows = new ArrayList<>();
            forEach(rows::add);
            return rows;
        }
    }

    @Override
    void close();
}
