package dev.lockstep.core.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceMonitor;
import dev.lockstep.spi.internal.source.SourceTable;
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
import org.jspecify.annotations.Nullable;

/** Makes each call of a source in its turn. The engine does other work between any two, also within a transaction. */
final class TurnTakingIngest implements Ingest {
    private final Ingest ingest;
    private final ReentrantLock turn;
    private final AtomicInteger waitingSources;

    TurnTakingIngest(Ingest ingest, ReentrantLock turn, AtomicInteger waitingSources) {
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
    public UUID storeId() {
        return askInTurn(ingest::storeId);
    }

    @Override
    public Path scratch() {
        return ingest.scratch();
    }

    @Override
    public List<SourceTable> tables() {
        return ingest.tables();
    }

    @Override
    public List<SourceTable> wanted() {
        return ingest.wanted();
    }

    @Override
    public List<SourceTable> former() {
        return ingest.former();
    }

    @Override
    public boolean isRead(int table, String column) {
        return ingest.isRead(table, column);
    }

    @Override
    public List<Caveat> caveats(int table) {
        return askInTurn(() -> ingest.caveats(table));
    }

    @Override
    public Optional<String> position() {
        return askInTurn(ingest::position);
    }

    @Override
    public void insert(int table, byte[] row) {
        inTurn(() -> ingest.insert(table, row));
    }

    @Override
    public void update(int table, byte @Nullable [] before, byte[] after) {
        inTurn(() -> ingest.update(table, before, after));
    }

    @Override
    public void delete(int table, byte[] before) {
        inTurn(() -> ingest.delete(table, before));
    }

    @Override
    public void exchange(int table, byte[] before, byte @Nullable [] after) {
        inTurn(() -> ingest.exchange(table, before, after));
    }

    @Override
    public void truncate(int table) {
        inTurn(() -> ingest.truncate(table));
    }

    @Override
    public void truncate(int table, Set<Long> partitions) {
        inTurn(() -> ingest.truncate(table, partitions));
    }

    @Override
    public Map<Long, Long> countByPartition(int table) {
        return askInTurn(() -> ingest.countByPartition(table));
    }

    @Override
    public void discard() {
        inTurn(ingest::discard);
    }

    @Override
    public void beginSnapshot(List<SourceTable> tables) {
        inTurn(() -> ingest.beginSnapshot(tables));
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        inTurn(() -> ingest.commitSnapshot(time, position));
    }

    @Override
    public void commit(@Nullable String transaction, @Nullable Instant time, String position) {
        inTurn(() -> ingest.commit(transaction, time, position));
    }

    @Override
    public void alter(int table, Set<String> columns, String definition) {
        inTurn(() -> ingest.alter(table, columns, definition));
    }

    @Override
    public void note(int table, String origin) {
        inTurn(() -> ingest.note(table, origin));
    }

    @Override
    public void lose(int table, LockstepException cause) {
        inTurn(() -> ingest.lose(table, cause));
    }

    @Override
    public void refuse(int table, LockstepException cause) {
        inTurn(() -> ingest.refuse(table, cause));
    }

    @Override
    public void flush() {
        inTurn(ingest::flush);
    }

    @Override
    public SourceMonitor monitor() {
        return ingest.monitor();
    }

    @Override
    public void repair(int table, String cause) {
        inTurn(() -> ingest.repair(table, cause));
    }
}
