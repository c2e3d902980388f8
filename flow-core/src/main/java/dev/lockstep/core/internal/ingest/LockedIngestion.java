package dev.lockstep.core.internal.ingest;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceTable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** An {@link Ingestion} that takes the engine's lock for each call. The engine does other work between calls, even within a transaction. */
public final class LockedIngestion implements StoreDetails, ChangeWriter, ReporterDetails {
    private final Ingestion ingestion;
    private final StoreDetails state;
    private final ReporterDetails reports;
    private final ReentrantLock lock;
    private final AtomicInteger waitingSources;

    public LockedIngestion(Ingestion ingestion, ReentrantLock lock, AtomicInteger waitingSources) {
        this.ingestion = ingestion;
        this.state = ingestion.state();
        this.reports = ingestion.reports();
        this.lock = lock;
        this.waitingSources = waitingSources;
    }

    private void acquire() {
        // tryLock alone would jump the queue. A source that must wait is counted, so that background work yields to it.
        if (lock.hasQueuedThreads() || !lock.tryLock()) {
            waitingSources.incrementAndGet();
            lock.lock();
            waitingSources.decrementAndGet();
        }
    }

    private void runLocked(Runnable call) {
        acquire();
        try {
            call.run();
        } finally {
            lock.unlock();
        }
    }

    private <T> T callLocked(Supplier<T> question) {
        acquire();
        try {
            return question.get();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public Optional<String> position() {
        return callLocked(state::position);
    }

    @Override
    public Optional<String> abandonedPosition() {
        return callLocked(state::abandonedPosition);
    }

    @Override
    public void onTablesChanged(Runnable action) {
        state.onTablesChanged(action);
    }

    @Override
    public List<SourceTable> followed() {
        return state.followed();
    }

    @Override
    public List<SourceTable> wanted() {
        return state.wanted();
    }

    @Override
    public List<SourceTable> former() {
        return state.former();
    }

    @Override
    public boolean isRead(SourceTable table, String column) {
        return state.isRead(table, column);
    }

    @Override
    public UUID storeId() {
        return callLocked(state::storeId);
    }

    @Override
    public Path scratch() {
        return state.scratch();
    }

    @Override
    public Set<RelationName> namesInUse(SourceTable table) {
        return callLocked(() -> state.namesInUse(table));
    }

    @Override
    public List<Caveat> caveats(SourceTable table) {
        return callLocked(() -> state.caveats(table));
    }

    @Override
    public ChangeBatch newBatch() {
        return ingestion.newBatch();
    }

    @Override
    public void write(ChangeBatch batch) {
        if (!batch.isEmpty()) {
            runLocked(() -> ingestion.write(batch));
        }
    }

    @Override
    public void flush() {
        runLocked(ingestion::flush);
    }

    @Override
    public void discard() {
        runLocked(ingestion::discard);
    }

    @Override
    public void beginSnapshot(List<? extends SourceTable> tables) {
        runLocked(() -> ingestion.beginSnapshot(tables));
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        runLocked(() -> ingestion.commitSnapshot(time, position));
    }

    @Override
    public void columnsChanged(SourceTable table, Set<String> columns, String definition) {
        runLocked(() -> reports.columnsChanged(table, columns, definition));
    }

    @Override
    public void originChanged(SourceTable table, String origin) {
        runLocked(() -> reports.originChanged(table, origin));
    }

    @Override
    public void needsRepair(SourceTable table, String cause) {
        runLocked(() -> reports.needsRepair(table, cause));
    }

    @Override
    public void awaitColumns(TypedTable table, Set<String> columns, String cause) {
        runLocked(() -> reports.awaitColumns(table, columns, cause));
    }

    @Override
    public void startOver(String cause) {
        runLocked(() -> reports.startOver(cause));
    }

    @Override
    public void redefine(List<TypedTable> redefined) {
        runLocked(() -> reports.redefine(redefined));
    }

    @Override
    public void removeRows(TypedTable table, Predicate<byte[]> isDropped, String cause) {
        runLocked(() -> reports.removeRows(table, isDropped, cause));
    }

    @Override
    public void repairPartitions(TypedTable table, Set<Long> partitions, boolean mayHaveRows, String cause) {
        runLocked(() -> reports.repairPartitions(table, partitions, mayHaveRows, cause));
    }

    @Override
    public void lost(SourceTable table, LockstepException cause) {
        runLocked(() -> reports.lost(table, cause));
    }

    @Override
    public void cannotSnapshot(SourceTable table, LockstepException cause) {
        runLocked(() -> reports.cannotSnapshot(table, cause));
    }
}
