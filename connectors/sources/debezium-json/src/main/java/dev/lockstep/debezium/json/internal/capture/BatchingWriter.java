package dev.lockstep.debezium.json.internal.capture;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.TableReporter;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers decoded changes and commits into batches, and writes each full batch on a second thread while the caller decodes
 * the next. {@link #store}, {@link #writer} and {@link #reporter} first wait until all is written, so the store sees every
 * call in the order in which it was made. A batch that is not full by then is written by the caller, so a trickle of changes
 * never changes threads.
 */
public final class BatchingWriter implements SourceContext {
    private static final int MAX_BATCHES_UNDER_WAY = 4;

    /** A batch is this large only if one row is. Several such rows might not fit the heap. */
    private static final int HUGE_BATCH_BYTES = 256 << 10;

    /** Adds the place of a refused change, such as its line, to the store's error. */
    @FunctionalInterface
    public interface Locator {
        void addPlace(LockstepException error, long mark);
    }

    /** Ends the decoding, past the handlers that would blame the record at hand. {@link #during} throws the real error. */
    private static final class WriteFailed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** A transaction whose commit is still to come, and the mark of its first record. */
    private record OpenTransaction(String id, long firstMark) {}

    private final SourceContext context;

    /** Null if each change is written at once. */
    private final @Nullable Locator locator;

    private final Queue<CompletableFuture<EncodedBatch>> underWay = new ArrayDeque<>();
    private volatile @Nullable Throwable failure;
    private @Nullable ExecutorService thread;
    private EncodedBatch batch;
    private ContradictedRows.Policy policy = ContradictedRows.Policy.FAIL;
    private @Nullable OpenTransaction open;
    private long mark;

    private BatchingWriter(SourceContext context, @Nullable Locator locator) {
        this.context = context;
        this.locator = locator;
        this.batch = EncodedBatch.from(context.writer());
    }

    /** A writer that may be used only {@link #during} a piece of work. */
    public static BatchingWriter pipelined(SourceContext context, Locator locator) {
        return new BatchingWriter(context, locator);
    }

    /** A writer for callers that must know the outcome of each change before they decode the next. */
    public static BatchingWriter immediate(SourceContext context) {
        return new BatchingWriter(context, null);
    }

    /** Work that decodes records into a writer. */
    @FunctionalInterface
    public interface Work<T, E extends Exception> {
        T run() throws E;
    }

    /**
     * Does some work, and writes what it leaves, even if it fails. A change that the store refuses comes before any record
     * that the work has failed on, so its error is the one that is thrown.
     */
    public <T, E extends Exception> T during(Work<T, E> work) throws E {
        try {
            return work.run();
        } finally {
            finish();
        }
    }

    private void finish() {
        writeAll();
        if (thread != null) {
            thread.shutdown();
            thread = null;
        }
        Throwable cause = failure;
        if (cause instanceof RuntimeException exception) {
            throw exception;
        } else if (cause instanceof Error error) {
            throw error;
        }
    }

    /** Labels the changes that follow, for the {@link Locator}. */
    public void mark(long newMark) {
        mark = newMark;
    }

    /** Names the transaction of the changes that follow, for an error in a batch that lacks their commit. */
    public void beginTransaction(@Nullable String id) {
        open = id == null ? null : new OpenTransaction(id, mark);
    }

    void add(EventChange change, ContradictedRows.Policy onContradiction) {
        if (onContradiction != policy) {
            catchUp();
            policy = onContradiction;
        }
        change.addTo(batch.mark(mark));
        writeIfDue();
    }

    public void commit(@Nullable String transaction, @Nullable Instant time, String position) {
        batch.mark(mark).commit(transaction, time, position);
        open = null;
        writeIfDue();
    }

    private void writeIfDue() {
        if (locator == null || batch.bytes() > HUGE_BATCH_BYTES) {
            catchUp();
        } else if (batch.isFull()) {
            handOver();
        }
    }

    private void handOver() {
        EncodedBatch full = batch;
        ContradictedRows.Policy policyOfFull = policy;
        OpenTransaction openAtItsEnd = open;
        batch = underWay.size() < MAX_BATCHES_UNDER_WAY
                ? EncodedBatch.from(context.writer())
                : underWay.remove().join();
        requireNoFailure();
        if (thread == null) {
            thread = Executors.newSingleThreadExecutor(task -> new Thread(task, "lockstep-ingest"));
        }
        underWay.add(CompletableFuture.supplyAsync(() -> write(full, policyOfFull, openAtItsEnd), thread));
    }

    /** Keeps the first failure, and writes nothing after it. */
    private EncodedBatch write(EncodedBatch changes, ContradictedRows.Policy rule, @Nullable OpenTransaction last) {
        try {
            if (failure == null) {
                ContradictedRows.write(changes, rule, context, error -> locate(error, changes, last));
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        return changes;
    }

    private void locate(LockstepException error, EncodedBatch changes, @Nullable OpenTransaction last) {
        long refusedMark = changes.refused().map(ChangeBatch.Refused::mark).orElse(0L);
        requireNonNull(locator).addPlace(error, refusedMark);
        if (last != null
                && refusedMark >= last.firstMark()
                && error.code().facts().contains(Fact.TRANSACTION)) {
            error.with(Fact.TRANSACTION, last.id());
        }
    }

    private void writeAll() {
        while (!underWay.isEmpty()) {
            underWay.remove().join();
        }
        if (!batch.isEmpty()) {
            write(batch, policy, open);
        }
    }

    private void catchUp() {
        if (locator != null) {
            writeAll();
            requireNoFailure();
        } else if (!batch.isEmpty()) {
            try {
                ContradictedRows.write(batch, policy, context, error -> {});
            } finally {
                batch.clear();
            }
        }
    }

    private void requireNoFailure() {
        if (failure != null) {
            throw new WriteFailed();
        }
    }

    @Override
    public StoreDetails store() {
        catchUp();
        return StoreDetails.of(context.store());
    }

    @Override
    public ChangeWriter writer() {
        catchUp();
        return context.writer();
    }

    @Override
    public TableReporter reporter() {
        catchUp();
        return context.reporter();
    }

    @Override
    public SourceMonitor monitor() {
        return context.monitor();
    }

    public List<TypedTable> followed() {
        return TypedTable.all(store().followed());
    }

    /** It need not wait, because no change makes a table wanted. */
    public List<TypedTable> wanted() {
        return TypedTable.all(context.store().wanted());
    }
}
