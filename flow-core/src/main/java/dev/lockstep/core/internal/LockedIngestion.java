package dev.lockstep.core.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.Table;
import dev.lockstep.spi.source.TableReporter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Makes each call of a source in its turn. The engine does other work between any two, also within a transaction. */
final class LockedIngestion implements StoreDetails, ChangeWriter, TableReporter {
    private final Ingestion ingest;
    private final ReentrantLock turn;
    private final AtomicInteger waitingSources;

    LockedIngestion(Ingestion ingest, ReentrantLock turn, AtomicInteger waitingSources) {
        this.ingest = ingest;
        this.turn = turn;
        this.waitingSources = waitingSources;
    }

    private void takeTurn() {
        // Unlike tryLock alone, this does not pass a thread that has queued.
        if (turn.hasQueuedThreads() || !turn.tryLock()) {
            waitingSources.incrementAndGet();
            turn.lock();
            waitingSources.decrementAndGet();
        }
    }

    private void inTurn(Runnable call) {
        takeTurn();
        try {
            call.run();
        } finally {
            turn.unlock();
        }
    }

    private <T> T askInTurn(Supplier<T> question) {
        takeTurn();
        try {
            return question.get();
        } finally {
            turn.unlock();
        }
    }

    @Override
    public Optional<String> position() {
        return askInTurn(ingest::position);
    }

    @Override
    public List<Table> followed() {
        return ingest.followed();
    }

    @Override
    public List<Table> wanted() {
        return ingest.wanted();
    }

    @Override
    public List<Table> former() {
        return ingest.former();
    }

    @Override
    public boolean isRead(Table table, String column) {
        return ingest.isRead(table, column);
    }

    @Override
    public UUID storeId() {
        return askInTurn(ingest::storeId);
    }

    @Override
    public Path scratch() {
        return ingest.scratch();
    }

    @Override
    public List<Caveat> caveats(Table table) {
        return askInTurn(() -> ingest.caveats(table));
    }

    @Override
    public Map<Long, Long> countByPartition(Table table) {
        return askInTurn(() -> ingest.countByPartition(table));
    }

    @Override
    public ChangeBatch newBatch() {
        return ingest.newBatch();
    }

    @Override
    public void write(ChangeBatch batch) {
        if (!batch.isEmpty()) {
            inTurn(() -> ingest.write(batch));
        }
    }

    @Override
    public void flush() {
        inTurn(ingest::flush);
    }

    @Override
    public void discard() {
        inTurn(ingest::discard);
    }

    @Override
    public void beginSnapshot(List<? extends Table> tables) {
        inTurn(() -> ingest.beginSnapshot(tables));
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        inTurn(() -> ingest.commitSnapshot(time, position));
    }

    @Override
    public void columnsChanged(Table table, Set<String> columns, String definition) {
        inTurn(() -> ingest.columnsChanged(table, columns, definition));
    }

    @Override
    public void originChanged(Table table, String origin) {
        inTurn(() -> ingest.originChanged(table, origin));
    }

    @Override
    public void needsRepair(Table table, String cause) {
        inTurn(() -> ingest.needsRepair(table, cause));
    }

    @Override
    public void lost(Table table, LockstepException cause) {
        inTurn(() -> ingest.lost(table, cause));
    }

    @Override
    public void cannotSnapshot(Table table, LockstepException cause) {
        inTurn(() -> ingest.cannotSnapshot(table, cause));
    }
}
