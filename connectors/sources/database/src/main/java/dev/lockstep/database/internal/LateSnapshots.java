package dev.lockstep.database.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each table that the store wants a {@link LateSnapshot}, one table at a time. An attempt that meets an outage is
 * repeated. A table that cannot be copied at all is refused, which fails only the views that wait for it.
 */
public final class LateSnapshots<E> implements TransactionListener<E>, AutoCloseable {
    private static final int ATTEMPTS_PER_GRACE_PERIOD = 10;

    private final FollowContext context;
    private final Outage outage;
    private final Duration renameGracePeriod;
    private Deadline nextAttempt = Deadline.after(Duration.ZERO);
    /** By number, when the grace period ends for each wanted table that has been found missing. */
    private final Map<Integer, Deadline> graceEnds = new HashMap<>();

    private List<TypedTable> lastWanted = List.of();
    private int failedAttempts;
    private Runnable waker = () -> {};
    private @Nullable LateSnapshot<E> current;

    LateSnapshots(FollowContext context, Outage outage, Duration renameGracePeriod) {
        this.context = context;
        this.outage = outage;
        this.renameGracePeriod = renameGracePeriod;
    }

    /** The tables that the store wants, and the one that is being copied even if the store has just given it up. */
    public List<TypedTable> tables() {
        return Stream.concat(
                        context.wanted().stream(), Stream.ofNullable(current).map(LateSnapshot::wanted))
                .toList();
    }

    /** Has any thread run an action, which must not block, when the store's tables change or a copy ends. */
    public void wakeWith(Runnable action) {
        waker = action;
        context.store().onTablesChanged(action);
    }

    /** Whether steps may fall due with the mere passing of time, so that the follower must not block for long. */
    public boolean isBusy() {
        return current != null || !context.wanted().isEmpty();
    }

    /** Takes the next step if its time has come. Call it between transactions. */
    void advance(ChangeLog<E> log) {
        List<TypedTable> wanted = context.wanted();
        if (!wanted.equals(lastWanted)) {
            // What made an attempt fail may be what has just changed.
            lastWanted = wanted;
            graceEnds.keySet().retainAll(wanted.stream().map(TypedTable::number).toList());
            nextAttempt = Deadline.after(Duration.ZERO);
        }
        if (current != null && !current.follow(wanted)) {
            close();
        }
        if (wanted.isEmpty()) {
            outage.end();
        } else if (current != null) {
            advance(log, current.wanted());
        } else if (nextAttempt.hasPassed()) {
            // A table that keeps failing gives way to the next.
            advance(log, wanted.get(failedAttempts % wanted.size()));
        }
    }

    private void advance(ChangeLog<E> log, TypedTable table) {
        try {
            if (current == null) {
                current = new LateSnapshot<>(context, table, log::lateTable).waking(waker);
            }
            if (current.advance(log.position())) {
                close();
                outage.end();
            }
        } catch (LockstepException e) {
            close();
            context.writer().discard();
            retryOrRefuse(table, e);
        }
    }

    private void retryOrRefuse(TypedTable table, LockstepException failure) {
        if (failure.code() == ErrorCode.SOURCE_UNAVAILABLE && !outage.hasLastedTooLong()) {
            retryAfter(outage.recordFailure("Retrying the snapshot of " + table.name(), failure));
        } else if (failure.code() == ErrorCode.SCHEMA_CHANGED && !table.origin().isEmpty() && isInGracePeriod(table)) {
            retryAfter(renameGracePeriod.dividedBy(ATTEMPTS_PER_GRACE_PERIOD));
        } else if (TableFailures.preventsSnapshot(failure)) {
            outage.end();
            context.reporter().cannotSnapshot(table, failure);
        } else {
            throw failure;
        }
    }

    private void retryAfter(Duration pause) {
        failedAttempts++;
        nextAttempt = Deadline.after(pause);
    }

    private boolean isInGracePeriod(TypedTable table) {
        return !graceEnds
                .computeIfAbsent(table.number(), unused -> Deadline.after(renameGracePeriod))
                .hasPassed();
    }

    @Override
    public void accept(E event) {
        if (current != null) {
            current.accept(event);
        }
    }

    @Override
    public void commit(String transaction, Instant time, LogPosition end) {
        if (current != null) {
            current.commit(transaction, time, end);
        }
    }

    @Override
    public void discard() {
        if (current != null) {
            current.discard();
        }
    }

    /** Abandons the attempt that is under way. */
    @Override
    public void close() {
        LateSnapshot<E> ended = current;
        current = null;
        if (ended != null) {
            ended.close();
        }
    }
}
