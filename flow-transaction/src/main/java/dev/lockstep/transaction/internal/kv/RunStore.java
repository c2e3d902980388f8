package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.BackgroundTask;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The durable store: memtables over runs. After a crash it holds what it held at its last checkpoint.
 *
 * <p>One thread owns it. A full memtable is frozen and written out by one background job at a time, which shares only
 * that frozen memtable; the owner adopts the job's result.
 */
public final class RunStore implements KeyValueStore, AutoCloseable {
    private static final long ORDERED_BYTES = 16 << 20;

    /** The runs of a consistent state, with the caller's note on what they cover. */
    @SuppressWarnings("ArrayRecordComponent") // The note is never modified, and checkpoints are not compared.
    private record Checkpoint(List<Run.Summary> runs, byte[] note) {
        static Checkpoint read(ByteSource in) {
            List<Run.Summary> runs = in.getList(() -> Run.Summary.read(in));
            byte[] note = in.getBytes();
            return new Checkpoint(
                    in.hasRemaining()
                            ? runs.stream().map(run -> run.withBoundsFrom(in)).toList()
                            : runs,
                    note);
        }

        ByteSink encode() {
            ByteSink out = new ByteSink();
            out.putList(runs, run -> run.write(out)).putBytes(note);
            runs.forEach(run -> run.spans().forEach(span -> span.writeBounds(out)));
            return out;
        }
    }

    private record Flush(Memtables frozen, boolean isCheckpoint, BackgroundTask<Flushed> job) {}

    private record Flushed(List<Run.Summary> runs, Checkpoint checkpoint) {}

    private final RunFolder folder;
    private final AtomicFile checkpointFile;
    private final long memtableBytes;
    private final Executor background;
    private final OpenRuns runs;
    private final PartitionCache shortPartitions;
    private Memtables memtables = new Memtables();
    private @Nullable Flush flush;
    private Checkpoint checkpoint;
    private boolean mergesAll;
    private long longSkips;
    private final Runnable onLongSkip = this::countLongSkip;

    /** Since the ordered memtable began, the lookups of new keys that lay among the keys of runs. */
    private long scatteredKeys;

    /** It holds up to two memtables of this size, and two fifths of one in caches. */
    public RunStore(Path path, long memtableBytes, Executor background) {
        Disk.createFolder(path.resolve("runs"));
        this.folder = new RunFolder(path.resolve("runs"), RunFolder.Role.DURABLE);
        this.checkpointFile = checkpointFileIn(path);
        this.memtableBytes = memtableBytes;
        this.background = background;
        this.runs = new OpenRuns(memtableBytes * 7 / 20);
        this.shortPartitions = new PartitionCache(memtableBytes / 20);
        this.checkpoint = checkpointFile.read().map(Checkpoint::read).orElse(new Checkpoint(List.of(), new byte[0]));
        try {
            runs.replaceWith(checkpoint.runs(), folder);
        } catch (RuntimeException e) {
            runs.close();
            throw e;
        }
    }

    private static AtomicFile checkpointFileIn(Path path) {
        return new AtomicFile(path.resolve("checkpoint"), FileKind.CHECKPOINT);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        if (Keys.isPartitioned(key)) {
            byte[] value = inMemory(key);
            return Entry.unlessTombstone(value == null ? runs.get(key) : value);
        }
        // A table's row is seldom in memory. Starting with the runs lets the misses in their filters overlap the
        // memtable's.
        OpenRuns.Lookup inRuns = runs.startLookup(key);
        byte[] value = inMemory(key);
        if (value == null && inRuns != null) {
            value = inRuns.finish();
            scatteredKeys += value == null ? 1 : 0;
        }
        return Entry.unlessTombstone(value);
    }

    /** The value, the tombstone, or null. */
    private byte @Nullable [] inMemory(byte[] key) {
        byte[] value = memtables.holding(key).get(key);
        return value == null ? inFrozen(key) : value;
    }

    private byte @Nullable [] inFrozen(byte[] key) {
        return flush == null ? null : flush.frozen().holding(key).get(key);
    }

    @Override
    public @Nullable ShortPartition readShort(byte[] partition) {
        byte[] packed = shortPartitions.get(partition);
        if (packed == null && runs.mayContainPartition(partition)) {
            packed = shortPartitions.load(partition, this);
        }
        return packed == null ? null : new ShortPartition(packed);
    }

    @Override
    public void prefetch(List<byte[]> keys) {
        memtables.holding(keys.get(0)).prefetch(keys);
    }

    @Override
    public void prefetchPartitions(List<byte[]> partitions) {
        if (!shortPartitions.prefetch(partitions)) {
            memtables.partitioned().prefetch(partitions);
        }
    }

    @Override
    public Cursor scan(KeyRange range) {
        List<Cursor> layers = new ArrayList<>(4);
        memtables.scan(range, layers);
        if (flush != null) {
            flush.frozen().scan(range, layers);
        }
        runs.scan(range, layers);
        return MergedCursor.live(layers, range, onLongSkip);
    }

    private void countLongSkip() {
        longSkips++;
    }

    @Override
    public long longSkips() {
        return longSkips;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        write(key, value);
        flushIfFull();
    }

    @Override
    public void remove(byte[] key) {
        hide(key, runs.mayContain(key));
        flushIfFull();
    }

    /** Asks the runs for all keys at once. No flush comes before the last write, so their answers hold. */
    @Override
    public void updateAll(List<byte[]> keys, Update update) {
        prefetch(keys);
        byte[] @Nullable [] inRuns = runs.getAll(keys);
        for (int i = 0; i < inRuns.length; i++) {
            byte[] key = keys.get(i);
            byte[] newer = inMemory(key);
            byte[] value = update.apply(i, Entry.unlessTombstone(newer == null ? inRuns[i] : newer));
            if (value == null) {
                hide(key, inRuns[i] != null);
            } else {
                write(key, value);
            }
        }
        flushIfFull();
    }

    private void write(byte[] key, byte[] value) {
        shortPartitions.forget(key);
        memtables.holding(key).put(key, value);
    }

    /** Leaves a tombstone only if an older layer may have the key. */
    private void hide(byte[] key, boolean mayBeInRuns) {
        if (mayBeInRuns || inFrozen(key) != null) {
            write(key, Entry.TOMBSTONE);
        } else {
            shortPartitions.forget(key);
            memtables.holding(key).erase(key);
        }
    }

    private void flushIfFull() {
        if (memtables.bytes() > memtableBytes) {
            startFlush(new Memtables(), null, namespace -> true);
        } else if (memtables.ordered().bytes() > ORDERED_BYTES + orderedBudget() && pollFlush()) {
            flushOrdered();
        }
    }

    /** Whether the entries of ordered spaces will soon be flushed, and no other flush is in the way. */
    public boolean wantsOrderedFlushed() {
        return pollFlush() && memtables.ordered().bytes() > orderedBudget();
    }

    /**
     * Runs of ascending keys lie side by side, and may be small. With scattered keys, such as uuids, each run is one more
     * that every lookup must ask, so they are made large.
     */
    private long orderedBudget() {
        return scatteredKeys > memtables.ordered().entries() / 4
                ? Math.max(ORDERED_BYTES, memtableBytes / 3)
                : ORDERED_BYTES;
    }

    public void flushOrdered() {
        startFlush(new Memtables(new Memtable(), memtables.partitioned()), null, namespace -> true);
    }

    /** Whether the memtable will soon be flushed anyway, which makes this a cheap time for a checkpoint. */
    public boolean isNearlyFull() {
        return memtables.bytes() > memtableBytes - memtableBytes / 8;
    }

    /** Starts to make the present contents durable, together with a note. It may drop namespaces that are not in use. */
    public void checkpoint(byte[] note, LongPredicate inUse) {
        startFlush(new Memtables(), note, inUse);
    }

    /** Has the next checkpoint merge all runs, so that no file keeps a value that was overwritten or removed. */
    public void mergeAllAtNextCheckpoint() {
        mergesAll = true;
    }

    /** The note of the last checkpoint that is known to be durable, which is empty if there is none. */
    public byte[] checkpointNote() {
        return checkpoint.note();
    }

    /** Makes another folder a store that holds the last durable checkpoint. It shares the runs. */
    public void freezeInto(Path path) {
        // Reads the checkpoint file only to check it. The copy is written from memory, since the file may be newer,
        // and would otherwise hide damage to it.
        checkpointFile.read();
        Disk.createFolder(path);
        checkpointFileIn(path).write(checkpoint.encode());
        checkpoint.runs().forEach(run -> Disk.linkInto(path.resolve("runs"), folder.pathOf(run)));
    }

    List<Run> runs() {
        return runs.all();
    }

    List<Memtable> partitionedMemtables() {
        return flush == null
                ? List.of(memtables.partitioned())
                : List.of(flush.frozen().partitioned(), memtables.partitioned());
    }

    /** Reads all that is on disk, which checks it. */
    public void check() {
        runs.check();
    }

    /** Replaces the memtables with {@code next}, and writes out in the background those that it does not contain. */
    private void startFlush(Memtables next, byte @Nullable [] note, LongPredicate inUse) {
        awaitFlush();
        Memtables frozen = next.partitioned() == memtables.partitioned()
                ? new Memtables(memtables.ordered(), new Memtable())
                : memtables;
        List<Run.Summary> older = runs.summaries();
        Checkpoint previous = checkpoint;
        List<Memtable.Sealed> sealed = frozen.seal();
        memtables = next;
        scatteredKeys = 0;
        boolean isFull = mergesAll && note != null;
        mergesAll &= !isFull;
        flush = new Flush(
                frozen,
                note != null,
                BackgroundTask.start(
                        background, () -> cover(folder.flush(sealed, older, inUse, isFull), previous, note)));
    }

    private Flushed cover(List<Run.Summary> written, Checkpoint previous, byte @Nullable [] note) {
        if (note == null) {
            return new Flushed(written, previous);
        }
        Checkpoint next = new Checkpoint(written, note);
        checkpointFile.write(next.encode());
        return new Flushed(written, next);
    }

    /** Adopts the background job's result if it is ready, and says whether no job is left. */
    public boolean pollFlush() {
        if (flush != null && flush.job().isDone()) {
            awaitFlush();
        }
        return flush == null;
    }

    public void awaitFlush() {
        if (flush == null) {
            return;
        }
        Flushed flushed = flush.job().await();
        runs.replaceWith(flushed.runs(), folder);
        if (flush.isCheckpoint()) {
            // A checkpoint may have dropped whole namespaces.
            shortPartitions.clear();
        }
        checkpoint = flushed.checkpoint();
        flush = null;
        deleteUnusedRuns();
    }

    /** Deletes runs that were merged away, or that a crash left without a checkpoint. No flush may be under way. */
    public void deleteUnusedRuns() {
        folder.retain(Stream.concat(runs.summaries().stream(), checkpoint.runs().stream())
                .toList());
    }

    /** Drops all that is not in a checkpoint. */
    @Override
    public void close() {
        if (flush != null) {
            flush.job().awaitEnd();
        }
        runs.close();
    }
}
