package dev.lockstep.transaction.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.transaction.internal.kv.KeyValueStore;
import dev.lockstep.transaction.internal.kv.Keys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The only way to read and write stored data. It reads at two versions: source rows at the version being processed,
 * and operator state at the latest. Both lie under its own pending writes, which its caller commits or discards, and
 * which need not fit in memory.
 *
 * <p>"Latest" is safe because each owner's state has one writer. It is what lets a view lag while ingestion runs
 * ahead.
 */
public final class FlowTransaction implements AutoCloseable {
    private static final int READS_PER_WATCH = 1024;

    /** The storage and the pending rows are null in a transaction that has only operator state. */
    private final @Nullable Storage storage;

    private final @Nullable PendingRows sources;
    private final LatestState latest;
    private final int owner;
    private final PendingState state;
    private final List<PendingState> scratchLanes = new ArrayList<>();
    private long version;
    private long stateReads;
    private Runnable watch = () -> {};

    FlowTransaction(Storage storage, int owner, long version) {
        this.storage = storage;
        this.owner = owner;
        this.version = storage.checkReadable(version);
        this.sources = storage.overTables(version);
        this.latest = storage.latestState();
        this.state = latest.pending();
    }

    private FlowTransaction(LatestState latest, int owner) {
        this.storage = null;
        this.sources = null;
        this.owner = owner;
        this.latest = latest;
        this.state = latest.pending();
    }

    /** A transaction over operator state that another engine keeps. It has no source rows. */
    public static FlowTransaction over(KeyValueStore state, int owner, Path scratch, long pendingBytes) {
        return new FlowTransaction(new LatestState(state, scratch, pendingBytes), owner);
    }

    public long version() {
        return version;
    }

    /** Moves source reads to another version and keeps the pending writes, so one instance carries a whole batch. */
    public void updateVersion(long newVersion) {
        version = requireNonNull(storage).checkReadable(newVersion);
        requireNonNull(sources).moveTo(version);
    }

    public SourceRows source(int table) {
        return new SourceRows(requireNonNull(sources), table);
    }

    public NodeState state(int node) {
        return new NodeState(state, node, Keys.partitionedSpace(owner, node), this::countRead);
    }

    /**
     * Gives a node's latest state with a private overlay, whose writes are never committed. Callers that read the same
     * node in this way must pass different lanes.
     */
    public NodeState scratch(int node, int lane) {
        while (scratchLanes.size() <= lane) {
            scratchLanes.add(latest.scratchLane(scratchLanes.size()));
        }
        return new NodeState(scratchLanes.get(lane), node, Keys.partitionedSpace(owner, node), this::countRead);
    }

    private void countRead() {
        if (++stateReads % READS_PER_WATCH == 0) {
            watch.run();
        }
    }

    /** Has {@code check} run now and then while operators work. It can end their work by throwing. */
    public void watch(Runnable check) {
        watch = check;
    }

    /** Counts a batch that an operator has passed on, which is when the check of {@link #watch} may run. */
    public void countBatch() {
        watch.run();
    }

    /** The entries of state that have been looked up or scanned so far, as a measure of work. */
    public long stateReads() {
        return stateReads;
    }

    /** Removes the state of all of the owner's nodes. */
    public void clearState() {
        NodeState.removeAll(state.afterAll(), Keys.partitionedSpaces(owner));
    }

    /** Makes the pending state the latest. It becomes durable with the next checkpoint. */
    public void commit() {
        if (sources != null && !sources.isEmpty()) {
            throw new IllegalStateException("source rows change only with a new version");
        }
        state.commit();
        scratchLanes.forEach(PendingState::clear);
    }

    /** Logs the pending source rows as the next version, and moves on to it. It becomes durable with the next sync. */
    public void commitVersion(Commit commit) {
        if (version != requireNonNull(storage).lastCommit().version()
                || commit.version() != version + 1
                || !state.isEmpty()) {
            throw new IllegalStateException("a version holds source rows alone, and follows the last");
        }
        storage.append(commit, requireNonNull(sources));
        updateVersion(commit.version());
    }

    public void discard() {
        if (sources != null) {
            sources.clear();
        }
        state.clear();
        scratchLanes.forEach(PendingState::clear);
    }

    @Override
    public void close() {
        discard();
    }
}
