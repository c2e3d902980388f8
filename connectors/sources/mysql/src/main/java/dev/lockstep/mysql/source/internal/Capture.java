package dev.lockstep.mysql.source.internal;

import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.Progress;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.ServerRequirements;
import dev.lockstep.mysql.source.internal.server.Session;
import dev.lockstep.mysql.source.internal.table.Snapshot;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One run of a source into a store, on the caller's thread. After any failure it starts over from the store's position, as a
 * new process would, so there is one way to recover.
 */
final class Capture {
    private final Run run;
    private final Ingest ingest;
    private final Outage outage;
    private final Outage copyOutage;
    private final ServerWatch watch;
    private Optional<String> positionAtFailure = Optional.empty();
    private boolean hasConnected;

    Capture(Run run, ServerWatch watch) {
        this.run = run;
        this.watch = watch;
        ingest = run.ingest();
        outage = run.newOutage();
        copyOutage = run.newOutage();
    }

    void run() {
        try {
            while (!attempt()) {
                run.stop().throwIfRequested();
            }
        } catch (StopSignal.Stopped e) {
            // Every whole transaction has been flushed.
        }
    }

    /** Whether the run is complete. */
    private boolean attempt() {
        run.stop().throwIfRequested();
        try {
            if (ingest.position().isEmpty()) {
                takeSnapshot();
                return false;
            }
            try (Follower follower = prepareFollower()) {
                follower.follow();
            }
            return ingest.position().isPresent();
        } catch (RuntimeException e) {
            keepWholeTransactions(e);
            if (!(e instanceof LockstepException failure)) {
                throw e;
            }
            watch.notReading(String.valueOf(failure.getMessage()));
            run.stop().pause(endureOrThrow(failure));
            return false;
        }
    }

    private Session connect() {
        Session session = Session.open(run.address());
        hasConnected = true;
        return session;
    }

    private void takeSnapshot() {
        List<SourceTable> tables;
        try (Session session = connect()) {
            ServerRequirements.check(session);
            tables = ingest.wanted().stream()
                    .map(table -> Snapshot.note(session, table))
                    .toList();
        }
        try (Snapshot snapshot = Snapshot.take(run.address(), tables)) {
            watch.reading();
            ingest.beginSnapshot(tables);
            for (SourceTable table : tables) {
                snapshot.confirm(table).reportTo(ingest, table.number());
                snapshot.copy(
                                table,
                                run.stop(),
                                new Progress(
                                        table.name(),
                                        Run.PROGRESS,
                                        run.notices(),
                                        row -> ingest.insert(table.number(), row)))
                        .reportTo(ingest, table.number());
            }
            ingest.commitSnapshot(snapshot.time(), snapshot.position().text());
        }
        ingest.flush();
    }

    private Follower prepareFollower() {
        Position start = Position.parse(ingest.position().orElseThrow());
        try (Session session = connect()) {
            start.requireServer(Position.serverOf(session));
            ServerRequirements.check(session);
            start.requireIn(session);
            return new Follower(run, session, start, copyOutage, watch);
        }
    }

    /** It must not hide the failure which made it necessary. */
    private void keepWholeTransactions(RuntimeException failure) {
        try {
            ingest.discard();
            ingest.flush();
        } catch (LockstepException e) {
            if (!e.equals(failure)) {
                failure.addSuppressed(e);
            }
        }
    }

    /** Gives the pause before the next attempt. A server that was never reached is more likely a wrong address than an outage. */
    private Duration endureOrThrow(LockstepException failure) {
        if (!ingest.position().equals(positionAtFailure)) {
            positionAtFailure = ingest.position();
            outage.end();
        }
        if (!hasConnected
                || failure.code() != ErrorCode.SOURCE_UNAVAILABLE
                || outage.hasLastedTooLong()
                || copyOutage.hasLastedTooLong()) {
            throw failure.code().facts().contains(Fact.SOURCE) ? failure.with(Fact.SOURCE, run.address()) : failure;
        }
        return outage.endure("Reconnecting to " + run.address(), failure);
    }
}
