package dev.lockstep.spi.internal.source;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.StoreState;
import dev.lockstep.spi.source.TableReporter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Takes a source's changes. One thread at a time may call it, and that thread must not be interrupted, because an
 * interrupt closes the store's files.
 *
 * <p>Changes gather in an open transaction of any size until it is committed or discarded. A row has a cell for each
 * column of its table, and the engine keeps the array. A change that contradicts the table throws; the transaction must
 * then be discarded, and those before it stand.
 *
 * <p>Views come and go while a source runs, so the three lists of tables can differ from call to call. They are cheap
 * to ask for. A change to a table that is no longer followed is passed over.
 */
public interface Ingest extends SourceContext {
    static Ingest of(SourceContext context) {
        return context instanceof Ingest ingest ? ingest : new IngestOverContext(context);
    }

    @Override
    default StoreState store() {
        return new ContextOverIngest(this);
    }

    @Override
    default ChangeWriter writer() {
        return new ContextOverIngest(this);
    }

    @Override
    default TableReporter reporter() {
        return new ContextOverIngest(this);
    }

    /** Tells this store from all others, to name what it owns in the source. */
    UUID storeId();

    /** A folder for the source's files that no restart needs. */
    Path scratch();

    /** Where the source reports on its connection. Any thread may ask for it. */
    @Override
    SourceMonitor monitor();

    /** The tables whose changes the store takes. */
    List<SourceTable> tables();

    /** The tables that wait for a snapshot, with the columns that it must have. A followed one can be among them. */
    List<SourceTable> wanted();

    /** The tables that were once followed or wanted and now are neither. The stream may still hold their changes. */
    List<SourceTable> former();

    /** Whether some view reads a column. Any thread may ask, and it is cheap. */
    default boolean isRead(int table, String column) {
        return true;
    }

    /** What the store was told of a table by a dump or a flow. It reads a file. */
    default List<Caveat> caveats(int table) {
        return List.of();
    }

    /** The position of the last commit. While it is empty, no table is followed and a snapshot must come first. */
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

    /**
     * Replaces a row, or with no {@code after} removes it. A store that can compare them refuses a known cell of
     * {@code before} that is not the stored one.
     */
    default void exchange(int table, byte[] before, byte @Nullable [] after) {
        if (after == null) {
            delete(table, before);
        } else {
            update(table, before, after);
        }
    }

    void truncate(int table);

    /** Empties some partitions of a partitioned table. It reads the whole table. */
    default void truncate(int table, Set<Long> partitions) {
        throw new UnsupportedOperationException("partitioned tables");
    }

    /** How many rows a partitioned table has in each partition that is not empty. It reads the whole table. */
    default Map<Long, Long> countByPartition(int table) {
        throw new UnsupportedOperationException("partitioned tables");
    }

    /** Forgets the open transaction or snapshot. */
    void discard();

    /**
     * Opens a snapshot of some wanted tables, between two transactions. They start empty, with the columns given here.
     * Their rows follow as insertions, and then any changes that bring them up to the store's position.
     */
    void beginSnapshot(List<SourceTable> tables);

    /** Makes the open snapshot the next version, durably. Its tables are followed from here on. */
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
     * Says that the source has dropped, renamed or redefined columns since the last commit, which stops the views that
     * read them. It holds at once, even if the open transaction is discarded, and saying it again does nothing. Within a
     * snapshot of the table it is part of that snapshot.
     *
     * <p>Rows keep their layout. The cells of these columns are ignored, except that those of the key must still find
     * the row.
     *
     * @param definition the table's columns as the source has them now, for people
     */
    void alter(int table, Set<String> columns, String definition);

    /** Replaces what the source has noted of a followed table. It holds at once, and all commits before it are durable. */
    void note(int table, String origin);

    /** Says that a table's changes after the last commit cannot be followed, which stops the views that read it. */
    void lose(int table, LockstepException cause);

    /**
     * Says, between two transactions, that a followed table's rows may have changed with no event. It holds at once and
     * durably. The table is then wanted and no longer followed, and the views that read it publish nothing. Its next
     * snapshot gives each of them one repair revision, and a refusal of that snapshot fails them. As a wanted table it keeps
     * its origin and its altered columns. Saying it again does nothing.
     *
     * @param cause for people, as in "the table was rewritten"
     */
    default void repair(int table, String cause) {
        throw new UnsupportedOperationException("repairs");
    }

    /** Says that a wanted table can get no snapshot, which fails the views that wait for it. */
    void refuse(int table, LockstepException cause);

    /**
     * Makes all commits durable and publishes their revisions, leaving any open transaction open. Call it before
     * acknowledging the source and before waiting for input. A backlog is also flushed as it grows, and a call with
     * nothing new costs nothing.
     */
    void flush();
}
