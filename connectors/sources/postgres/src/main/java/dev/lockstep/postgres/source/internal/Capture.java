package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.Errand;
import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.Progress;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.Address;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One run of a source into a store, on the caller's thread. After any failure it starts over from the store's position,
 * as a new process would, so there is one way to recover.
 */
final class Capture {
    private final Run run;
    private final Address address;
    private final Ingest ingest;
    private final Outage outage;
    private final Outage copyOutage;
    private Optional<String> positionAtFailure = Optional.empty();
    private boolean hasConnected;
    private boolean leavesSlot;

    Capture(Run run) {
        this.run = run;
        address = run.address();
        ingest = run.ingest();
        outage = run.newOutage();
        copyOutage = run.newOutage();
    }

    void run() {
        leavesSlot = ingest.position().isPresent();
        try {
            while (!attempt()) {
                run.stop().throwIfRequested();
            }
        } catch (StopSignal.Stopped e) {
            // Every whole transaction has been flushed.
        } finally {
            if (leavesSlot) {
                run.notices()
                        .accept(
                                "The replication slot " + run.slot() + " stays in " + address
                                        + ". While nothing reads it, it fills the source's disk. `lockstep detach` removes it.");
            }
        }
    }

    /** Whether the run is complete. */
    private boolean attempt() {
        run.stop().throwIfRequested();
        try (Session session = Session.open(address)) {
            if (!hasConnected) {
                ingest.monitor().up();
            }
            hasConnected = true;
            Optional<String> position = ingest.position();
            if (position.isEmpty()) {
                takeSnapshot(session);
                return run.untilIdle() && ingest.wanted().isEmpty();
            }
            follow(session, Position.parse(position.get()));
            return ingest.position().isPresent();
        } catch (LockstepException e) {
            ingest.monitor().down(String.valueOf(e.getMessage()));
            run.stop().pause(endureOrThrow(e));
            return false;
        }
    }

    private void takeSnapshot(Session session) {
        ServerRequirements.check(session);
        List<SourceTable> wanted = ingest.wanted();
        List<TableDefinition> tables = wanted.stream()
                .map(table -> TableRequirements.check(session, table))
                .toList();
        // Only a new slot exports a snapshot, so one from before a crash or a start over is of no use.
        Attachment attachment = new Attachment(session, ingest.storeId());
        attachment.clear(run.pace().slotWait(), run.stop(), run.notices());
        ServerRequirements.checkFreeSlot(session);
        Position position;
        Instant time;
        try (Session replication = Session.openForReplication(address);
                Session reader = Session.open(address);
                Errand<Boolean> unused = Probe.inBackground(run)) {
            long timeline = LogHistory.timeline(replication);
            leavesSlot = true;
            Attachment.Start start = attachment.create(replication, tables, run.stop(), run.notices());
            Snapshot snapshot = Snapshot.enter(reader, start.snapshot());
            snapshot.lock(wanted, session);
            position = Position.current(session).on(timeline).at(start.lsn());
            time = snapshot.time();
            copy(snapshot, wanted);
        } catch (RuntimeException e) {
            cleanUp(e, ingest::discard);
            cleanUp(e, () -> {
                attachment.remove();
                leavesSlot = false;
            });
            throw e;
        }
        ingest.commitSnapshot(time, position.text());
        ingest.flush();
    }

    private void copy(Snapshot snapshot, List<SourceTable> wanted) {
        List<SourceTable> tables =
                wanted.stream().map(table -> snapshot.note(table, run.slot())).toList();
        ingest.beginSnapshot(tables);
        for (SourceTable table : tables) {
            Progress rows = new Progress(
                    table.name(), run.pace().heartbeat(), run.notices(), row -> ingest.insert(table.number(), row));
            snapshot.copy(table, run.stop(), rows).reportTo(ingest, table.number());
        }
    }

    private void follow(Session session, Position stored) {
        stored.requireIn(session);
        new Publication(session, run.slot()).requireSameFor(ingest.tables());
        ServerRequirements.check(session);
        Position start;
        try (Session replication = Session.openForReplication(address)) {
            start = LogHistory.onPresentTimeline(replication, stored);
        }
        try (Follower follower = new Follower(run, session, start, copyOutage)) {
            follower.follow();
        } catch (RuntimeException e) {
            cleanUp(e, ingest::discard);
            cleanUp(e, ingest::flush);
            throw e;
        }
    }

    /**
     * Gives the pause before the next attempt. A source that was never reached is more likely a wrong address than an
     * outage, and is reported at once.
     */
    private Duration endureOrThrow(LockstepException failure) {
        if (!ingest.position().equals(positionAtFailure)) {
            positionAtFailure = ingest.position();
            outage.end();
        }
        ErrorCode code = failure.code();
        // In an outage, the reader that holds the slot is this run's own lost connection.
        boolean mayPass = code == ErrorCode.SOURCE_UNAVAILABLE || (code == ErrorCode.SLOT_BUSY && outage.isUnderWay());
        if (!hasConnected || !mayPass || outage.hasLastedTooLong() || copyOutage.hasLastedTooLong()) {
            leavesSlot &= code != ErrorCode.SLOT_LOST && code != ErrorCode.SOURCE_MISMATCH;
            throw code.facts().contains(Fact.SOURCE) ? failure.with(Fact.SOURCE, address) : failure;
        }
        return outage.endure("Reconnecting to " + address, failure);
    }

    /** Runs a step that must not hide the failure which made it necessary. */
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
