package dev.lockstep.core.intercept;

import org.jspecify.annotations.Nullable;

/**
 * Sees a source's changes before anything is stored: each is redacted, shown to the {@code before} hooks, added to the open
 * transaction, and shown to the {@code after} hooks. An exception from any of them rejects the whole transaction.
 */
public interface TableInterceptor extends RowInterceptor {
    /**
     * What to keep in place of a value that is not null. The next interceptor gets the result. It must always give the same
     * for the same value, because an update or a delete finds its row by the values that this gives. After the source has
     * renamed a table or a column, a value that this leaves as it is is offered again under the former names.
     */
    default @Nullable Object redact(String table, String column, Object value) {
        return value;
    }
}
