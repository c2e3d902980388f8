package dev.lockstep.core.query;

import dev.lockstep.format.Columns;
import dev.lockstep.format.Row;
import java.util.List;

/**
 * The rows of one revision, in the order of the view's ORDER BY or else of its key. They are streamed from the store's files,
 * so damage can be found after some rows were given. One thread can go through them once.
 *
 * <pre>{@code
 * try (ViewRows rows = store.rows(RowsRequest.of("top_customers"))) {
 *     rows.forEach(System.out::println);
 * }
 * }</pre>
 */
public interface ViewRows extends Iterable<Row>, AutoCloseable {
    /** The view's columns. */
    Columns columns();

    /** The revision's number. */
    long revision();

    /** Sentences that a person who reads the rows should know, such as that the view is paused or has failed. */
    List<String> remarks();

    @Override
    void close();
}
