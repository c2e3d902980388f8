package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Job;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import dev.lockstep.spi.source.SourceMonitor;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Carries a backlog's changes to the engine on a second thread, so that the caller can decode the next ones meanwhile. The
 * engine gets the same calls in the same order. Any other call waits for those before it, and a load that is not full by
 * then is delivered by the caller, so a trickle of changes never changes threads.
 */
final class Conveyor implements Ingest {
    private static final int LOAD_BYTES = 128 << 10;
    private static final int BYTES_PER_CALL = 64;
    private static final int MAX_LOADS_UNDER_WAY = 4;

    /** Ends the reading, past any handler that would blame the present line. {@link #finish} throws the cause. */
    private static final class Jammed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private record Call(
            Runnable action, long line, @Nullable String transaction) {
        void make() {
            try {
                action.run();
            } catch (LockstepException e) {
                List<Fact> wanted = e.code().facts();
                throw e.with(Fact.LINE, wanted.contains(Fact.LINE) ? line : null)
                        .with(Fact.TRANSACTION, wanted.contains(Fact.TRANSACTION) ? transaction : null);
            }
        }
    }

    private final Ingest engine;
    private final ExecutorService belt = Executors.newSingleThreadExecutor(task -> new Thread(task, "lockstep-ingest"));
    private final Queue<CompletableFuture<Void>> underWay = new ArrayDeque<>();
    private final CompletableFuture<Void> fault = new CompletableFuture<>();
    private List<Call> load = new ArrayList<>();
    private long loadBytes;
    private long line;
    private @Nullable String transaction;

    Conveyor(Ingest engine) {
        this.engine = engine;
    }

    /** The line to blame if the engine refuses the changes that follow. */
    void comeFrom(long newLine) {
        line = newLine;
    }

    void belongTo(@Nullable String newTransaction) {
        transaction = newTransaction;
    }

    /** Delivers all that is left. A fault that it throws lies before any that the caller has met, and takes its place. */
    void finish() {
        deliverAll();
        belt.shutdown();
        fault.complete(null);
        Job.resultOf(fault);
    }

    private void add(long bytes, Runnable action) {
        load.add(new Call(action, line, transaction));
        loadBytes += BYTES_PER_CALL + bytes;
        if (bytes > LOAD_BYTES) {
            // Several such rows might not fit the heap.
            caughtUp();
        } else if (loadBytes >= LOAD_BYTES) {
            awaitAllBut(MAX_LOADS_UNDER_WAY - 1);
            requireRunning();
            List<Call> full = takeLoad();
            underWay.add(CompletableFuture.runAsync(() -> deliver(full), belt));
        }
    }

    private List<Call> takeLoad() {
        List<Call> taken = load;
        load = new ArrayList<>(taken.size());
        loadBytes = 0;
        return taken;
    }

    private void deliver(List<Call> calls) {
        try {
            if (!fault.isDone()) {
                calls.forEach(Call::make);
            }
        } catch (RuntimeException | Error e) {
            fault.completeExceptionally(e);
        }
    }

    private void awaitAllBut(int loads) {
        while (underWay.size() > loads) {
            underWay.remove().join();
        }
    }

    private void deliverAll() {
        awaitAllBut(0);
        deliver(takeLoad());
    }

    private void requireRunning() {
        if (fault.isDone()) {
            throw new Jammed();
        }
    }

    private Ingest caughtUp() {
        deliverAll();
        requireRunning();
        return engine;
    }

    private static long sizeOf(byte @Nullable [] row) {
        return row == null ? 0 : row.length;
    }

    @Override
    public void insert(int table, byte[] row) {
        add(row.length, () -> engine.insert(table, row));
    }

    @Override
    public void update(int table, byte @Nullable [] before, byte[] after) {
        add(sizeOf(before) + after.length, () -> engine.update(table, before, after));
    }

    @Override
    public void delete(int table, byte[] before) {
        add(before.length, () -> engine.delete(table, before));
    }

    @Override
    public void exchange(int table, byte[] before, byte @Nullable [] after) {
        add(before.length + sizeOf(after), () -> engine.exchange(table, before, after));
    }

    /** As {@link ContradictedRows#passOrLose}, which must run where the engine's refusals arrive. */
    void passOrLose(Change change) {
        add(sizeOf(change.before()) + sizeOf(change.after()), () -> ContradictedRows.passOrLose(change, engine));
    }

    @Override
    public void commit(@Nullable String id, @Nullable Instant time, String position) {
        add(position.length(), () -> engine.commit(id, time, position));
    }

    @Override
    public void truncate(int table) {
        add(0, () -> engine.truncate(table));
    }

    @Override
    public void discard() {
        add(0, engine::discard);
    }

    /** No change that is under way can make a table wanted, since a repair waits for them. */
    @Override
    public List<SourceTable> wanted() {
        return engine.wanted();
    }

    @Override
    public UUID storeId() {
        return caughtUp().storeId();
    }

    @Override
    public SourceMonitor monitor() {
        return engine.monitor();
    }

    @Override
    public Path scratch() {
        return caughtUp().scratch();
    }

    @Override
    public List<SourceTable> tables() {
        return caughtUp().tables();
    }

    @Override
    public List<SourceTable> former() {
        return caughtUp().former();
    }

    @Override
    public Optional<String> position() {
        return caughtUp().position();
    }

    @Override
    public void beginSnapshot(List<SourceTable> tables) {
        caughtUp().beginSnapshot(tables);
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        caughtUp().commitSnapshot(time, position);
    }

    @Override
    public void alter(int table, Set<String> columns, String definition) {
        caughtUp().alter(table, columns, definition);
    }

    @Override
    public void note(int table, String origin) {
        caughtUp().note(table, origin);
    }

    @Override
    public void lose(int table, LockstepException cause) {
        caughtUp().lose(table, cause);
    }

    @Override
    public void repair(int table, String cause) {
        caughtUp().repair(table, cause);
    }

    @Override
    public boolean isRead(int table, String column) {
        return caughtUp().isRead(table, column);
    }

    @Override
    public List<Caveat> caveats(int table) {
        return caughtUp().caveats(table);
    }

    @Override
    public void refuse(int table, LockstepException cause) {
        caughtUp().refuse(table, cause);
    }

    @Override
    public void flush() {
        caughtUp().flush();
    }
}
