package dev.lockstep.format.internal.source;

import dev.lockstep.format.internal.type.Relation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Takes a source's changes. One thread at a time may call it, and that thread must not be interrupted, because an
 * interrupt closes the store's files.
 *
 * <p>Changes gather in an open transaction of any size until it is committed or discarded. A row has a cell for each
 * column of its table, and the engine keeps the array. A change that contradicts the table throws; the transaction must
 * then be discarded, and those before it stand.
 */
public interface Ingest {
    /** Tells this store from all others, to name what it owns in the source. */
    UUID storeId();

    /** The captured tables. Changes name a table by its index here. */
    List<Relation> tables();

    /** The position given with the last commit or advance. It is empty until the snapshot is committed. */
    Optional<String> position();

    /** An unchanged cell takes its value from a row of the table that was deleted just before, as in a key change. */
    void insert(int table, byte[] row);

    /**
     * Replaces a row. In a table with a key, only the key of {@code before} is read, and null means that the key stays.
     * A table without one needs all of {@code before}. Unchanged cells take their values from the old row.
     */
    void update(int table, byte @Nullable [] before, byte[] after);

    /** Removes a row, identified as in {@link #update}. */
    void delete(int table, byte[] before);

    void truncate(int table);

    /** Forgets the open transaction. */
    void discard();

    /** Makes the open changes, which may be none, the store's first version. It must come before any other commit. */
    void commitSnapshot(Instant time, String position);

    /**
     * Makes the open transaction the next version, even if its changes cancel out. If it was given no change at all, it
     * only moves the position.
     *
     * @param transaction the source's own id
     * @param time when the source committed, or null for now
     * @param position whatever the source needs to go on after this transaction
     */
    void commit(@Nullable String transaction, @Nullable Instant time, String position);

    /**
     * Makes all commits durable and publishes their revisions, leaving any open transaction open. Call it before
     * acknowledging the source and before waiting for input. A backlog is also flushed as it grows, and a call with
     * nothing new costs nothing.
     */
    void flush();
}
