package dev.lockstep.flink.internal.source;

import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.spi.internal.source.ChangeTarget;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.SourceTable;
import dev.lockstep.spi.source.StoreState;
import dev.lockstep.spi.source.TableReporter;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The store's state as a source sees it in a Flink job, where the tables are those of the flow and never change. A
 * subclass receives the rows.
 */
abstract class FixedTables implements SourceContext, StoreDetails, ChangeWriter, TableReporter, ChangeTarget {
    private final SourceMonitor monitor = new SourceMonitor(Clock.systemUTC());
    private final StagedFlow flow;
    private final List<SourceTable> tables;

    FixedTables(StagedFlow flow) {
        this.flow = flow;
        this.tables = List.copyOf(flow.tables());
    }

    final StagedFlow flow() {
        return flow;
    }

    /** Whether the first snapshot is behind. */
    abstract boolean isFollowing();

    @Override
    public final StoreState store() {
        return this;
    }

    @Override
    public final ChangeWriter writer() {
        return this;
    }

    @Override
    public final TableReporter reporter() {
        return this;
    }

    @Override
    public final ChangeBatch newBatch() {
        return new EncodedBatch();
    }

    @Override
    public final void write(ChangeBatch batch) {
        EncodedBatch.of(batch).drainTo(this);
    }

    @Override
    public final SourceMonitor monitor() {
        return monitor;
    }

    @Override
    public final List<SourceTable> followed() {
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
    public final void beginSnapshot(List<? extends SourceTable> wanted) {}

    @Override
    public final boolean isRead(SourceTable table, String column) {
        return !flow.readersOf(table.number(), Set.of(column)).isEmpty();
    }

    @Override
    public final List<Caveat> caveats(SourceTable table) {
        return flow.caveatsOf(table.number());
    }

    @Override
    public final void cannotSnapshot(SourceTable table, LockstepException cause) {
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
    public final void startOver(String cause) {
        throw notAskedByTopics();
    }

    @Override
    public final void needsRepair(SourceTable table, String cause) {
        throw notAskedByTopics();
    }

    @Override
    public final void originChanged(SourceTable table, String origin) {
        throw notAskedByTopics();
    }

    static UnsupportedOperationException notAskedByTopics() {
        return new UnsupportedOperationException("the Kafka source does not ask for this");
    }
}
