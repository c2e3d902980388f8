package dev.lockstep.database.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * One run of a live database into a store, on the caller's thread. After any failure it goes on from the store's position, as a
 * new process would, so there is one way to recover. If the log no longer leads on from there, the store gives up its position,
 * and a new first snapshot repairs its views.
 */
public final class DatabaseFollower<E> {
    /** Each copies all tables, so a log that is lost faster than the store catches up must not be chased for ever. */
    private static final int MAX_NEW_STARTS = 3;

    private final Database<E> database;
    private final FollowContext context;

    private final Outage outage;
    /** Outlives a connection, so that a late snapshot which keeps failing can end the run. */
    private final Outage copyOutage;

    private Optional<String> positionAtFailure = Optional.empty();
    private Optional<String> positionAtLoss = Optional.empty();
    /** Since the store last caught up with the log. */
    private int newStarts;

    private boolean hasConnected;

    public DatabaseFollower(Database<E> database, FollowContext context) {
        this.database = database;
        this.context = context;

        outage = context.newOutage();
        copyOutage = context.newOutage();
    }

    /** Returns after a stop or, in a run until idle, once the store has caught up. Throws what no retry can mend. */
    public void run() {
        try {
            while (!attempt()) {
                context.stop().throwIfRequested();
            }
        } catch (StopSignal.Stopped e) {
            // Every whole transaction has been flushed.
        }
    }

    /** Tells whether the run is complete. */
    private boolean attempt() {
        context.stop().throwIfRequested();
        try (DatabaseConnection<E> connection = database.connect()) {
            hasConnected = true;
            Optional<String> position = context.store().position();
            if (position.isEmpty()) {
                return copyFirstSnapshot(connection)
                        && context.untilIdle()
                        && context.wanted().isEmpty()
                        && !database.mustStreamAfterSnapshot();
            }
            followLog(connection, position.get());
            return context.store().position().isPresent();
        } catch (LockstepException e) {
            database.reportDown(e.plainMessage());
            if (database.isLogLost(e)) {
                startOver(e);
            } else {
                context.stop().pause(pauseBeforeRetry(e));
            }
            return false;
        }
    }

    /**
     * Acts on the second report of a loss at one position. A stream's error can look like one while the server shuts down or is set up
     * anew, and the next attempt's checks then name the true cause.
     */
    private void startOver(LockstepException loss) {
        Optional<String> position = context.store().position();
        if (position.isPresent() && !position.equals(positionAtLoss)) {
            positionAtLoss = position;
            return;
        }
        if (newStarts++ == MAX_NEW_STARTS) {
            LockstepException last = loss.code()
                    .error(
                            loss.plainMessage() + ", and " + MAX_NEW_STARTS
                                    + " new snapshots in a row have not caught up with the log",
                            loss);
            loss.facts().forEach(last::with);
            throw withSource(last);
        }
        context.notices()
                .warn("Copying the tables of " + database.address() + " again, to repair the views: "
                        + loss.plainMessage() + ".");
        positionAtLoss = Optional.empty();
        if (position.isPresent()) {
            context.reporter().startOver(loss.plainMessage());
        }
    }

    /** Returns false if a table has a row whose key cannot be read. That fails its views, and the next attempt leaves it out. */
    private boolean copyFirstSnapshot(DatabaseConnection<E> connection) {
        TypedTable current = null;
        Instant time;
        LogPosition position;
        SnapshotWriter writer;
        try (DatabaseSnapshot snapshot = connection.takeFirstSnapshot(context.wanted())) {
            time = snapshot.time();
            position = snapshot.position();
            writer = new SnapshotWriter(context, snapshot.tables());
            for (TypedTable table : snapshot.tables()) {
                current = table;
                copy(snapshot, table, writer);
            }
        } catch (RuntimeException e) {
            cleanUp(e, context.writer()::discard);
            cleanUp(e, connection::abandonFirstSnapshot);
            if (current != null && e instanceof LockstepException known && known.code() == ErrorCode.ROW_UNIDENTIFIED) {
                context.reporter().cannotSnapshot(current, known);
                return false;
            }
            throw e;
        }
        // A commit that fails may still be durable, so from here on the database must keep its log.
        writer.commit(time, position);
        return true;
    }

    private void copy(DatabaseSnapshot snapshot, TypedTable table, SnapshotWriter writer) {
        snapshot.copy(
                table,
                context.stop(),
                new CopyProgress(
                        table.name(),
                        context.progressInterval(),
                        context.notices(),
                        row -> writer.add(table, TableChange.of(null, row))));
        writer.writeBatch();
        context.stop().throwIfRequested();
    }

    /** Returns when the run is complete, or when the store has given up its position. */
    private void followLog(DatabaseConnection<E> connection, String position) {
        try (LateSnapshots<E> late = new LateSnapshots<>(context, copyOutage, database.renameGracePeriod())) {
            ChangeLog<E> log = connection.openLog(position, late);
            while (!readStream(log, () -> late.advance(log))) {
                context.stop().throwIfRequested();
            }
            log.finish();
        } catch (RuntimeException e) {
            cleanUp(e, context.writer()::discard);
            cleanUp(e, context.writer()::flush);
            throw e;
        }
    }

    /** Returns false if a new stream must follow. */
    private boolean readStream(ChangeLog<E> log, Runnable betweenTransactions) {
        boolean isComplete = true;
        try (ChangeLog.ChangeStream stream = log.openStream()) {
            try {
                while (context.store().position().isPresent() && !isIdle(log)) {
                    context.stop().throwIfRequested();
                    stream.poll(betweenTransactions);
                    if (newStarts > 0 && log.isCaughtUp()) {
                        newStarts = 0;
                    }
                }
            } catch (LockstepException e) {
                // Reported before the stream is closed, which can take a minute if the server is silent.
                database.reportDown(e.plainMessage());
                throw e;
            }
        } catch (StreamRestart e) {
            isComplete = false;
        }
        log.rewind();
        context.writer().flush();
        return isComplete;
    }

    private boolean isIdle(ChangeLog<E> log) {
        return context.untilIdle() && log.isCaughtUp() && context.wanted().isEmpty();
    }

    /** Throws a failure that is not worth a retry. */
    private Duration pauseBeforeRetry(LockstepException failure) {
        if (!context.store().position().equals(positionAtFailure)) {
            positionAtFailure = context.store().position();
            outage.end();
        }
        boolean mayPass = failure.code() == ErrorCode.SOURCE_UNAVAILABLE
                || (outage.isUnderWay() && database.isAftermathOfOutage(failure));
        boolean isAwaited = hasConnected || context.awaitsDatabase();
        if (!isAwaited || !mayPass || outage.hasLastedTooLong() || copyOutage.hasLastedTooLong()) {
            throw withSource(failure);
        }
        return outage.recordFailure("Reconnecting to " + database.address(), failure);
    }

    private LockstepException withSource(LockstepException failure) {
        return failure.code().facts().contains(Fact.SOURCE) ? failure.with(Fact.SOURCE, database.address()) : failure;
    }

    /** Runs a step after a failure. If the step fails too, the first failure is still the one that is reported. */
    private static void cleanUp(RuntimeException failure, Runnable step) {
        try {
            step.run();
        } catch (LockstepException e) {
            if (!e.equals(failure)) {
                failure.addSuppressed(e);
            }
        }
    }
}
