package dev.lockstep.flight.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.access.internal.Caller;
import dev.lockstep.access.internal.Lineage;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One stream to a client, which its own thread fills row by row. A full batch waits until the client has room, and goes only
 * if the caller then still has the rights to it.
 */
final class BatchStream implements AutoCloseable {
    /** How often a stream that computes, or waits for its client, checks whether it has expired or has lost a right. */
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(200);

    private static final int BATCH_ROWS = 2048;
    private static final int BATCH_BYTES = 256 << 10;

    private final ServerStreamListener listener;
    private final BufferAllocator allocator;
    private final Caller caller;
    private final Admission admission;
    private final FlightLimits limits;
    private final List<Runnable> checks = new ArrayList<>();
    private final Closer held = new Closer();
    private volatile @Nullable Thread waiter;
    private volatile Runnable onCancel = () -> {};
    private Optional<Duration> lease = Optional.empty();
    private Lineage lineage = Lineage.NONE;
    private long rightsCheckedAt = System.nanoTime();
    private @Nullable VectorSchemaRoot root;
    private int batchRows = BATCH_ROWS;
    private int rows;
    private long bytes;

    BatchStream(
            ServerStreamListener listener,
            BufferAllocator allocator,
            Caller caller,
            Admission admission,
            FlightLimits limits) {
        this.listener = listener;
        this.allocator = allocator;
        this.caller = caller;
        this.admission = admission;
        this.limits = limits;
        listener.setOnReadyHandler(() -> LockSupport.unpark(waiter));
        listener.setOnCancelHandler(() -> {
            LockSupport.unpark(waiter);
            onCancel.run();
        });
    }

    Principal principal() {
        return caller.current();
    }

    /** From now on the stream needs the rights to these tables too. */
    void require(Lineage more) {
        lineage = lineage.and(more);
    }

    /** Has the stream end once {@code check} throws. */
    void endOn(Runnable check) {
        checks.add(check);
    }

    /** Says how to wake the stream's thread from a wait of its own. gRPC's thread runs the action. */
    void onCancel(Runnable wake) {
        onCancel = wake;
    }

    void onClose(Runnable release) {
        held.add(release);
    }

    /**
     * Waits for a permit, and holds it until the stream ends. Since permits are scarce, the lease and the lifetime
     * limit the stream from now on.
     */
    void admit(long bornAtNanos) {
        lease = Optional.of(limits.lease());
        endOn(() -> {
            if (System.nanoTime() - bornAtNanos > limits.lifetime().toNanos()) {
                throw expired("the stream has reached the end of --flight-lifetime", limits.lifetime());
            }
        });
        held.add(admission.enter(this::check)::close);
    }

    private static LockstepException expired(String message, Duration limit) {
        return ErrorCode.LEASE_EXPIRED.error(message).with(Fact.LIMIT, limit.toMillis() + " ms");
    }

    /** Throws if the stream must end. It is cheap enough to call often. */
    void check() {
        if (listener.isCancelled()) {
            throw ErrorCode.QUERY_CANCELLED.error("the client has gone");
        }
        checks.forEach(Runnable::run);
        if (System.nanoTime() - rightsCheckedAt >= CHECK_INTERVAL.toNanos()) {
            checkRights();
        }
    }

    void checkRights() {
        caller.require(lineage);
        rightsCheckedAt = System.nanoTime();
    }

    void start(Schema schema) {
        root = VectorSchemaRoot.create(schema, allocator);
        held.add(root::close);
        listener.start(root);
    }

    void start(Schema schema, int rowsPerBatch) {
        batchRows = rowsPerBatch;
        start(schema);
    }

    List<FieldVector> vectors() {
        return requireNonNull(root).getFieldVectors();
    }

    /** The index of the row that is being filled. */
    int row() {
        return rows;
    }

    void endRow(long rowBytes) {
        bytes += rowBytes;
        if (++rows == batchRows || bytes >= BATCH_BYTES) {
            flush();
        }
    }

    void flush() {
        if (rows > 0) {
            requireNonNull(root).setRowCount(rows);
            awaitRoom();
            checkRights();
            listener.putNext();
            vectors().forEach(FieldVector::reset);
            rows = 0;
            bytes = 0;
        }
    }

    /** Sends a batch that was filled elsewhere as the stream's only one. */
    void sendWhole(VectorSchemaRoot batch) {
        listener.start(batch);
        listener.putNext();
    }

    private void awaitRoom() {
        waiter = Thread.currentThread();
        long start = System.nanoTime();
        for (check(); !listener.isReady(); check()) {
            if (lease.isPresent() && System.nanoTime() - start > lease.get().toNanos()) {
                throw expired("the client has taken nothing for all of --flight-lease", lease.get());
            }
            LockSupport.parkNanos(CHECK_INTERVAL.toNanos());
        }
        waiter = null;
    }

    @Override
    public void close() {
        held.close();
    }
}
