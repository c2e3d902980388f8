package dev.lockstep.spi.internal.source;

import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Applies the entries of an {@link EncodedBatch} one by one, for whatever implements {@code ChangeWriter}. The methods mean
 * what the batch's do, with tables given by number. A change that is refused must have applied nothing.
 */
public interface ChangeTarget {
    /** Refuses a table whose columns are not the stored ones, before a row of Java values that was encoded by it. */
    default void requireColumnsOf(TypedTable table) {}

    void insert(int table, byte[] row);

    void update(int table, byte @Nullable [] before, byte[] after);

    void delete(int table, byte[] before);

    /** A target that cannot compare the old row with the stored one takes it on trust. */
    default void exchange(int table, byte[] before, byte @Nullable [] after) {
        if (after == null) {
            delete(table, before);
        } else {
            update(table, before, after);
        }
    }

    void truncate(int table);

    default void truncate(int table, Set<Long> partitions) {
        throw new UnsupportedOperationException("partitioned tables");
    }

    void commit(@Nullable String transaction, @Nullable Instant time, String position);
}
