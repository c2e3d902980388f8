package dev.lockstep.flink.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import dev.lockstep.spi.source.SourceMonitor;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** What a source may ask of a job, whose tables are those of its flow from first to last. Rows are for the subclass to take. */
abstract class FixedTables implements Ingest {
    private final SourceMonitor monitor = new SourceMonitor(Clock.systemUTC());
    private final StagedFlow flow;
    private final List<SourceTable> tables;

    FixedTables(StagedFlow flow) {
        this.flow = flow;
        this.tables = flow.tables();
    }

    final StagedFlow flow() {
        return flow;
    }

    /** Whether the first snapshot is behind. */
    abstract boolean isFollowing();

    @Override
    public final SourceMonitor monitor() {
        return monitor;
    }

    @Override
    public final List<SourceTable> tables() {
        return isFollowing() ? tables : List.of();
    }

    @Override
    public final List<SourceTable> wanted() {
        return isFollowing() ? List.of() : tables;
    }

    @Override
    public final List<SourceTable> former() {
        return List.of();
    }

    @Override
    public final void beginSnapshot(List<SourceTable> wanted) {}

    @Override
    public final boolean isRead(int table, String column) {
        return !flow.readersOf(table, Set.of(column)).isEmpty();
    }

    @Override
    public final List<Caveat> caveats(int table) {
        return flow.caveatsOf(table);
    }

    @Override
    public final void refuse(int table, LockstepException cause) {
        throw cause;
    }

    @Override
    public final UUID storeId() {
        throw notAskedByTopics();
    }

    @Override
    public final Path scratch() {
        throw notAskedByTopics();
    }

    @Override
    public final void note(int table, String origin) {
        throw notAskedByTopics();
    }

    static UnsupportedOperationException notAskedByTopics() {
        return new UnsupportedOperationException("the Kafka source does not ask for this");
    }
}
