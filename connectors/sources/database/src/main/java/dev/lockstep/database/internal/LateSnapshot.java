package dev.lockstep.database.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.TypedTable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds one wanted table to a running stream, with no gap and no overlap.
 *
 * <ol>
 *   <li>It waits until the stream carries all of the table's changes.
 *   <li>From there on it spools those changes, while another thread spools the table's rows at some later position.
 *   <li>Once the stream has passed that position, the rows and the changes after it become a snapshot at the stream's position.
 * </ol>
 *
 * <p>Nothing is durable before the last step, so after any failure a new attempt simply starts over.
 */
public final class LateSnapshot<E> implements TransactionListener<E>, AutoCloseable {
    private final FollowContext context;
    private TypedTable wanted;
    /** From other threads, until the follower's thread passes them on. */
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();

    private final LateTable<E> table;
    private Runnable waker = () -> {};
    private @Nullable Copying copying;
    private Instant lastCommit = Instant.EPOCH;

    private record Copying(ChangeSpool changes, ChangeSpool rows, StoppableTask<Copied> task) {}

    private record Copied(TypedTable table, LogPosition position, Instant time) {}

    /** @param begin as {@link ChangeLog#lateTable} */
    public LateSnapshot(
            FollowContext context, TypedTable wanted, BiFunction<TypedTable, Consumer<String>, LateTable<E>> begin) {
        this.context = context;
        this.wanted = wanted;
        table = begin.apply(wanted, notices::add);
    }

    /** Has the copy's thread run an action when it ends. */
    LateSnapshot<E> waking(Runnable action) {
        waker = action;
        return this;
    }

    TypedTable wanted() {
        return wanted;
    }

    /** Tells whether one of the store's wanted tables is still the one that it copies. */
    boolean follow(List<TypedTable> tables) {
        for (TypedTable now : tables) {
            if (now.number() == wanted.number() && (now.equals(wanted) || table.serves(now))) {
                wanted = now;
                return true;
            }
        }
        return false;
    }

    /** Takes the next step if its time has come, and tells whether that was the last. Call it between transactions. */
    public boolean advance(LogPosition position) {
        passOnNotices();
        if (copying == null) {
            LateTable.Coverage coverage = table.coverageAt(position);
            if (coverage != LateTable.Coverage.NOT_YET) {
                copying = startCopying();
            }
            if (coverage == LateTable.Coverage.IN_NEW_STREAM) {
                throw new StreamRestart();
            }
            return false;
        }
        table.requireUsable();
        Optional<Copied> copied = copying.task.result();
        if (copied.isEmpty() || position.isBefore(copied.get().position.ordinal())) {
            return false;
        }
        passOnNotices();
        splice(copying, copied.get(), position);
        return true;
    }

    private void passOnNotices() {
        for (String notice = notices.poll(); notice != null; notice = notices.poll()) {
            context.notices().accept(notice);
        }
    }

    private Copying startCopying() {
        Path scratch = context.store().scratch();
        ChangeSpool changes = new ChangeSpool(scratch);
        try {
            ChangeSpool rows = new ChangeSpool(scratch);
            return new Copying(
                    changes, rows, new StoppableTask<>("lockstep-snapshot", stop -> copy(rows, stop)).whenDone(waker));
        } catch (LockstepException e) {
            changes.close();
            throw e;
        }
    }

    private Copied copy(ChangeSpool rows, StopSignal stop) {
        try (DatabaseSnapshot snapshot = table.takeSnapshot(stop)) {
            TypedTable copied = snapshot.tables().get(0);
            snapshot.copy(
                    copied,
                    stop,
                    new CopyProgress(
                            copied.name(),
                            copied.stalePartitions().isEmpty(),
                            context.progressInterval(),
                            notices::add,
                            row -> rows.add(TableChange.of(null, row))));
            rows.commit(snapshot.position().ordinal());
            return new Copied(copied, snapshot.position(), snapshot.time());
        }
    }

    private void splice(Copying spooled, Copied copied, LogPosition position) {
        table.verify(copied.table, copied.position);
        // The rest of a table with stale partitions has followed the stream, and so has its origin.
        SnapshotWriter writer =
                new SnapshotWriter(context, List.of(wanted.stalePartitions().isPresent() ? wanted : copied.table));
        Consumer<TableChange> write = change -> {
            context.stop().throwIfRequested();
            writer.add(copied.table, change);
        };

        spooled.rows.replay(write);
        writer.writeBatch();
        try {
            spooled.changes.replayAfter(copied.position.ordinal(), write);
            writer.writeBatch();
        } catch (LockstepException e) {
            throw table.replayFailure(e);
        }
        writer.commit(Collections.max(List.of(copied.time, lastCommit)), position);
    }

    @Override
    public void accept(E event) {
        if (copying != null) {
            table.decode(event, copying.changes::add);
        }
    }

    @Override
    public void commit(String transaction, Instant time, LogPosition end) {
        lastCommit = time;
        if (copying != null) {
            copying.changes.commit(end.ordinal());
            table.commit(end);
        }
    }

    @Override
    public void discard() {
        if (copying != null) {
            copying.changes.discard();
            table.discard();
        }
    }

    @Override
    public void close() {
        table.close();
        if (copying != null) {
            copying.task.close();
            copying.rows.close();
            copying.changes.close();
        }
    }
}
