package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.transaction.internal.kv.Keys;
import dev.lockstep.transaction.internal.kv.Overlay;
import java.util.ArrayList;
import java.util.List;

/**
 * The one door to stored data. It reads at two versions: source rows at the version of the event in hand, and operator
 * state at the latest. Both lie under its own pending writes, which its caller commits or discards, and which need not
 * fit in memory.
 *
 * <p>"Latest" is safe because each owner's state has one writer. It is what lets a view lag while ingestion runs ahead.
 */
public final class FlowTransaction implements AutoCloseable {
    private static final int READS_PER_WATCH = 1024;

    private final Storage storage;
    private final int owner;
    private final PendingRows sources;
    private final Overlay state;
    private final List<Overlay> scratchLanes = new ArrayList<>();
    private long version;
    private long stateReads;
    private Runnable watch = () -> {};

    FlowTransaction(Storage storage, int owner, long version) {
        this.storage = storage;
        this.owner = owner;
        this.version = storage.checkReadable(version);
        this.sources = storage.overTables(version);
        this.state = storage.overState();
    }

    public long version() {
        return version;
    }

    /** Moves source reads to another version and keeps the pending writes, so one instance carries a whole batch. */
    public void updateVersion(long newVersion) {
        version = storage.checkReadable(newVersion);
        sources.moveTo(version);
    }

    public SourceRows source(int table) {
        return new SourceRows(sources, table);
    }

    public NodeState state(int node) {
        return new NodeState(state, Keys.partitionedSpace(owner, node), this::countRead);
    }

    /**
     * A node's latest state under writes that are never committed, and that nobody else sees. Those who read the same node
     * so must take different lanes.
     */
    public NodeState scratch(int node, int lane) {
        while (scratchLanes.size() <= lane) {
            scratchLanes.add(storage.overStateForScratch(scratchLanes.size()));
        }
        return new NodeState(scratchLanes.get(lane), Keys.partitionedSpace(owner, node), this::countRead);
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

    /** Tells the watch that an operator has passed on a batch. */
    public void countBatch() {
        watch.run();
    }

    /** The entries of state that have been looked up or scanned so far, as a measure of work. */
    public long stateReads() {
        return stateReads;
    }

    /** Removes the state of all of the owner's nodes. */
    public void clearState() {
        new NodeState(state, Keys.partitionedSpaces(owner), this::countRead).clear();
    }

    /** Makes the pending state the latest. It becomes durable with the next checkpoint. */
    public void commit() {
        if (!sources.isEmpty()) {
            throw new IllegalStateException("source rows change only with a new version");
        }
        state.drainTo(storage::writeState);
        scratchLanes.forEach(Overlay::clear);
    }

    /** Logs the pending source rows as the next version, and moves on to it. It becomes durable with the next sync. */
    public void commitVersion(Commit commit) {
        if (version != storage.lastCommit().version() || commit.version() != version + 1 || !state.isEmpty()) {
            throw new IllegalStateException("a version holds source rows alone, and follows the last");
        }
        storage.append(commit, sources);
        updateVersion(commit.version());
    }

    public void discard() {
        sources.clear();
        state.clear();
        scratchLanes.forEach(Overlay::clear);
    }

    @Override
    public void close() {
        discard();
    }
}
