package dev.lockstep.revisions;

import dev.lockstep.format.Manifest;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.revisions.internal.follow.ViewFollower;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A view in memory. One thread advances it, and any may read it: they see whole revisions only.
 *
 * <pre>{@code
 * Replica revenue = new Replica(reader);
 * while (running) {
 *     revenue.advance(Duration.ofSeconds(1));
 * }
 * }</pre>
 */
public final class Replica {
    private final ViewFollower follower;
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private @Nullable ReplicaRows rows;

    /** The caller closes the reader. */
    public Replica(ViewReader reader) {
        follower = new ViewFollower(
                        reader, "", ViewFollower.Start.NEWEST, ViewFollower.Handler.of(this::load, this::apply))
                .deferringTypedDeltas();
    }

    /**
     * Moves on by one revision, or loads the newest one at first and after a reset. Says whether it has moved. Throws the
     * view's error if it has failed, and VIEW_RETIRED if it is retired; the rows then stay as they were.
     */
    public boolean advance(Duration wait) {
        return follower.advance(wait);
    }

    private void load(VerifiedRevision revision) {
        ReplicaRows loaded = new ReplicaRows(revision);
        locked(lock.writeLock(), () -> rows = loaded);
    }

    private void apply(VerifiedDelta delta) {
        locked(lock.writeLock(), () -> rows = loaded().after(delta));
    }

    /** That of the revision that it holds, or nothing before the first. */
    public Optional<Manifest> manifest() {
        return locked(lock.readLock(), () -> Optional.ofNullable(rows).map(ReplicaRows::manifest));
    }

    /** The row with these values in its key's columns. Throws VIEW_NOT_READY before the first revision. */
    public Optional<Row> get(@Nullable Object... key) {
        return locked(lock.readLock(), () -> loaded().get(Arrays.asList(key)));
    }

    /** A copy of all rows, in key order. */
    public List<Row> rows() {
        return locked(lock.readLock(), () -> loaded().all());
    }

    /** Makes several reads of one revision. The replica does not advance meanwhile. */
    public <T> T read(Function<Replica, T> reads) {
        return locked(lock.readLock(), () -> reads.apply(this));
    }

    private ReplicaRows loaded() {
        if (rows == null) {
            throw ErrorCode.VIEW_NOT_READY.error("the replica has no revision yet");
        }
        return rows;
    }

    private static <T> T locked(Lock held, Supplier<T> action) {
        held.lock();
        try {
            return action.get();
        } finally {
            held.unlock();
        }
    }
}
