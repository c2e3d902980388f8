package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.transaction.internal.kv.RunStore;
import dev.lockstep.transaction.internal.kv.StateSizeCounter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The source log and what is derived from it: the versioned tables and all operator state. Opening it recovers the last
 * checkpoint and replays the log into the tables; views then replay the log themselves. One thread owns it.
 */
public final class Storage implements AutoCloseable {
    private static final String STATE = "state";
    private static final String LOG = "log";

    /**
     * Forces a checkpoint after this much log. Changes to a few keys never fill the memtable, and a restart would
     * otherwise replay them all.
     */
    private static final long CHECKPOINT_LOG_BYTES = 512 << 20;

    private static final int SWEEP_STEP_ENTRIES = 1 << 14;
    private static final long MAX_RECENT_HISTORY_BYTES = 12 << 20;
    private static final long MIN_GROUP_BYTES = 2 << 20;
    private static final long MAX_GROUP_BYTES = 8 << 20;
    private static final int NO_OWNER = Integer.MAX_VALUE;
    private static final long MAX_MEMTABLE_BYTES = 4L << 30;

    /** What a checkpoint covers: the tables up to a commit, and their history back to the horizon. */
    private record Covered(Commit commit, long horizon) {
        static Covered decode(byte[] note) {
            ByteSource in = new ByteSource(note);
            return in.hasRemaining()
                    ? new Covered(Commit.decode(in.getBytes()), in.getUnsigned())
                    : new Covered(Commit.NONE, 0);
        }

        byte[] encode() {
            return new ByteSink().putBytes(commit.encode()).putUnsigned(horizon).take();
        }
    }

    private final Path scratch;
    private final long pendingBytes;
    private final long groupBytes;
    private final RunStore store;
    private final VersionedTables tables;
    private final SourceLog log;
    private final long versionAtOpen;
    private long[] lastChangeByTable = {};
    private Commit lastCommit;
    private long horizon;
    private boolean sweepIsDue = true;
    private long logBytesAtSync;
    private long logBytesAtCheckpoint;

    /**
     * Opens or creates the storage in a store's folder.
     *
     * @param publishedVersion a version that was once visible, which the log must therefore hold
     */
    public Storage(Path folder, long memoryBytes, Executor background, long publishedVersion) {
        scratch = folder.resolve("scratch");
        Disk.delete(scratch);
        Stream.of(scratch, folder.resolve(STATE), folder.resolve(LOG)).forEach(Disk::createPrivateFolder);
        // The store takes three quarters. The rest is for two transactions' pending writes and for one delta. The log's
        // last
        // group and the recent history are each a few megabytes more.
        pendingBytes = Math.min(memoryBytes / 12, MAX_MEMTABLE_BYTES);
        groupBytes = Math.max(MIN_GROUP_BYTES, Math.min(memoryBytes / 128, MAX_GROUP_BYTES));
        store = new RunStore(folder.resolve(STATE), Math.min(memoryBytes * 5 / 16, MAX_MEMTABLE_BYTES), background);
        tables = new VersionedTables(store, Math.min(memoryBytes / 32, MAX_RECENT_HISTORY_BYTES));
        Covered covered = Covered.decode(store.checkpointNote());
        lastCommit = covered.commit();
        horizon = covered.horizon();
        versionAtOpen = lastCommit.version();
        SourceLog opened = null;
        try {
            opened = new SourceLog(folder.resolve(LOG), Math.max(versionAtOpen, publishedVersion), groupBytes);
            store.deleteUnusedRuns();
            opened.replay(versionAtOpen, new TableReplay());
            log = opened;
            sealIfCovered(versionAtOpen);
        } catch (RuntimeException e) {
            store.close();
            if (opened != null) {
                opened.close();
            }
            throw e;
        }
    }

    private final class TableReplay implements SourceLog.Replay {
        @Override
        public void begin(Commit commit) {
            lastCommit = commit;
        }

        @Override
        public void change(TableKey address, Change change) {
            noteChange(address.table(), lastCommit.version());
            tables.replay(lastCommit.version(), address, change);
        }
    }

    private void noteChange(int table, long version) {
        if (table >= lastChangeByTable.length) {
            lastChangeByTable = Arrays.copyOf(lastChangeByTable, table + 1);
        }
        lastChangeByTable[table] = version;
    }

    /** A transaction on source rows alone. */
    public FlowTransaction begin(long version) {
        return new FlowTransaction(this, NO_OWNER, version);
    }

    /** Owners count from 1, and each has state of its own. */
    public FlowTransaction begin(int owner, long version) {
        if (owner <= TableKey.OWNER) {
            throw new IllegalArgumentException("owner " + owner + " is reserved");
        }
        return new FlowTransaction(this, owner, version);
    }

    public Commit lastCommit() {
        return lastCommit;
    }

    /** The version of the checkpoint from which this storage was recovered. */
    public long versionAtOpen() {
        return versionAtOpen;
    }

    /** A folder for files that no restart needs. */
    public Path scratch() {
        return scratch;
    }

    /** A consolidator within this storage's memory budget. */
    public Consolidator consolidator(Schema schema) {
        return new Consolidator(schema, scratch, pendingBytes);
    }

    /** The group commit: makes every version so far durable. */
    public void sync() {
        if (unsyncedBytes() > 0) {
            log.sync();
            logBytesAtSync = log.appendedBytes();
        }
    }

    /**
     * Whether a backlog should be published now, without waiting for the source's flush. The larger a group is, the more changes
     * share the reading and the writing of each key's state.
     */
    public boolean isGroupFull() {
        return unsyncedBytes() >= groupBytes;
    }

    private long unsyncedBytes() {
        return log.appendedBytes() - logBytesAtSync;
    }

    /** Whether a table may have changed after a version. */
    public boolean changedAfter(int table, long version) {
        return versionAtOpen > version || (table < lastChangeByTable.length && lastChangeByTable[table] > version);
    }

    /** A table's changes in the synced versions after {@code after}, up to and with {@code through}. */
    public VersionedChanges changes(int table, long after, long through) {
        return changedAfter(table, after) ? log.changes(table, after, through) : VersionedChanges.none();
    }

    /** Hands over the synced commits after a version, still encoded. */
    public void commitsAfter(long version, Consumer<byte[]> consumer) {
        log.commitsAfter(version, consumer);
    }

    public boolean wantsCheckpoint() {
        return store.isNearlyFull() || log.appendedBytes() - logBytesAtCheckpoint >= CHECKPOINT_LOG_BYTES;
    }

    /** The bytes logged since this storage was opened. */
    public long loggedBytes() {
        return log.appendedBytes();
    }

    /** How far a reader gets towards {@code through} with about so many bytes of log: at least one version. */
    public long versionWithin(long after, long through, long bytes) {
        return log.versionWithin(after, through, bytes);
    }

    /** About how much log a reader at this version has yet to read. */
    public long logBytesAfter(long version) {
        return log.bytesAfter(version);
    }

    public void limitLogSegments(long bytes) {
        log.limitSegments(bytes);
    }

    /** The oldest version at which the tables can be read. */
    public long horizon() {
        return horizon;
    }

    /** Starts a checkpoint. Nobody may read the tables before {@code oldestNeeded} again, or the log up to it. */
    public void checkpoint(long oldestNeeded, LiveNamespaces namespaces) {
        sync();
        forgetHistoryBefore(oldestNeeded);
        store.checkpoint(new Covered(lastCommit, horizon).encode(), namespaces.inUse());
        logBytesAtCheckpoint = log.appendedBytes();
        sealIfCovered(horizon);
    }

    /** Has the next checkpoint merge all runs, so that no file is left with a row from before {@code oldestNeeded}. */
    public void purgeAtNextCheckpoint(long oldestNeeded) {
        forgetHistoryBefore(oldestNeeded);
        while (sweepSome()) {}
        store.mergeAllAtNextCheckpoint();
    }

    /** Has the next version start a file of the log, so that those so far can be collected without waiting for it to fill. */
    public void sealLog() {
        log.seal();
    }

    public boolean wantsHistoryForgotten() {
        return tables.wantsSweep();
    }

    public boolean wantsTablesFlushed() {
        return store.wantsOrderedFlushed();
    }

    /** Starts to move the newest table rows out of memory. Nobody may read the tables before {@code oldestNeeded} again. */
    public void flushTables(long oldestNeeded) {
        forgetHistoryBefore(oldestNeeded);
        store.flushOrdered();
    }

    /**
     * Sweeps a bounded part of the old row versions, so that most never reach the store. Nobody may read the tables before
     * {@code oldestNeeded} again. {@link #sweepSome} takes the rest.
     */
    public void forgetHistoryBefore(long oldestNeeded) {
        horizon = Math.max(horizon, Math.min(oldestNeeded, lastCommit.version()));
        sweepIsDue = tables.sweep(horizon, tables.takeGrowth() + SWEEP_STEP_ENTRIES);
    }

    /** Ends the log's open segment once a checkpoint covers it, so that it can be deleted after the next entry. */
    private void sealIfCovered(long version) {
        if (version == lastCommit.version()) {
            log.seal();
        }
    }

    /** Forgets a bounded amount of the tables' history before the horizon, if there is any. */
    public boolean sweepSome() {
        boolean wasDue = sweepIsDue;
        sweepIsDue = wasDue && tables.sweep(horizon, SWEEP_STEP_ENTRIES);
        return wasDue;
    }

    /** Whether all that is being written in the background is durable. It does not wait. */
    public boolean pollCheckpoint() {
        return store.pollFlush();
    }

    public void awaitCheckpoint() {
        store.awaitFlush();
    }

    /** The version of the last checkpoint that is known to be durable. */
    public long checkpointVersion() {
        return Covered.decode(store.checkpointNote()).commit().version();
    }

    /** The files of the log that no restart and no reader needs. */
    public List<Path> spentLog() {
        return log.filesThrough(Covered.decode(store.checkpointNote()).horizon());
    }

    /** Makes another folder what a crash would leave of this storage now. It shares files that no longer change. */
    public void freezeInto(Path folder) {
        sync();
        store.freezeInto(folder.resolve(STATE));
        log.freezeInto(folder.resolve(LOG));
    }

    /** Opens a storage that nobody is writing, without changing it: whatever it writes goes to {@code workFolder}. */
    public static Storage inspect(Path folder, Path workFolder, long memoryBytes, long publishedVersion) {
        Disk.linkFolder(folder.resolve(STATE), workFolder.resolve(STATE));
        Disk.linkFolder(folder.resolve(LOG), workFolder.resolve(LOG));
        return new Storage(workFolder, memoryBytes, Runnable::run, publishedVersion);
    }

    public StateSizeCounter sizeCounter() {
        return new StateSizeCounter(store);
    }

    /** Reads every run and the whole log, which checks them. */
    public void check() {
        store.check();
        log.check();
    }

    long checkReadable(long version) {
        if (version < horizon || version > lastCommit.version()) {
            throw new IllegalArgumentException(
                    "version " + version + " is outside " + horizon + ".." + lastCommit.version());
        }
        return version;
    }

    PendingRows overTables(long version) {
        return new PendingRows(tables, version, scratch, pendingBytes);
    }

    LatestState latestState() {
        return new LatestState(store, scratch, pendingBytes);
    }

    /** Logs the rows that really changed, each with its old value, and applies them to the tables. */
    void append(Commit commit, PendingRows pendingRows) {
        long version = commit.version();
        log.begin(commit);
        pendingRows.drainTo(slot -> {
            Change change = StoredRow.difference(slot.before, slot.after);
            if (change != null) {
                log.add(slot.table, slot.key, change);
                tables.write(version, slot.address, slot.latest, slot.after);
                noteChange(slot.table, version);
            }
        });
        log.commit();
        lastCommit = commit;
    }

    /** Drops what is neither synced nor in a checkpoint, as a crash would. */
    @Override
    public void close() {
        try {
            store.close();
        } finally {
            log.close();
        }
    }
}
