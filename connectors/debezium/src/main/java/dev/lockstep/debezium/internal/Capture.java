package dev.lockstep.debezium.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a source into a store, on the caller's thread. After any failure it starts over from the store's position,
 * as a new process would, so there is one way to recover.
 */
final class Capture {
    private final Address address;
    private final Ingest ingest;
    private final Pace pace;
    private final StopSignal stop;
    private final Consumer<String> notices;
    private final String slot;
    private boolean hasConnected;
    private boolean leavesSlot;
    private @Nullable Outage outage;

    Capture(Address address, Ingest ingest, Pace pace, StopSignal stop, Consumer<String> notices) {
        this.address = address;
        this.ingest = ingest;
        this.pace = pace;
        this.stop = stop;
        this.notices = notices;
        this.slot = Attachment.nameOf(ingest.storeId());
    }

    void run(boolean untilIdle) {
        leavesSlot = ingest.position().isPresent();
        try {
            while (!attempt(untilIdle)) {
                stop.pause(requireNonNull(outage).nextPause());
            }
        } catch (StopSignal.Stopped e) {
            // Every whole transaction was flushed with its batch.
        } finally {
            if (leavesSlot) {
                notices.accept("The replication slot " + slot + " stays in " + address
                        + ". While nothing reads it, it fills the source's disk. `lockstep detach` removes it.");
            }
        }
    }

    /** Whether the run is complete. If it is not, an outage is under way. */
    private boolean attempt(boolean untilIdle) {
        stop.throwIfRequested();
        try (Session session = Session.open(address)) {
            hasConnected = true;
            Attachment attachment = new Attachment(session, ingest.storeId());
            if (ingest.position().isEmpty()) {
                takeSnapshot(session, attachment);
                if (untilIdle) {
                    return true;
                }
            }
            follow(session, attachment, untilIdle);
            return true;
        } catch (LockstepException e) {
            endureOrThrow(e);
            return false;
        }
    }

    private void takeSnapshot(Session session, Attachment attachment) {
        ServerRequirements.check(session);
        List<SourceTable> wanted = ingest.wanted();
        List<TableDefinition> tables = TableRequirements.check(session, relations(wanted));
        // Only a new slot exports a snapshot, so one left by a crash in mid-snapshot is of no use.
        attachment.awaitRelease(pace.slotWait(), stop, notices);
        attachment.remove();
        ServerRequirements.checkFreeSlot(session);
        Position position;
        Instant time;
        try (Session replication = Session.openForReplication(address);
                Session reader = Session.open(address)) {
            leavesSlot = true;
            Attachment.Start start = attachment.create(replication, tables, stop, notices);
            Snapshot.enter(reader, start.snapshot());
            Snapshot snapshot = Snapshot.lock(reader, wanted);
            position = Position.current(session).at(start.lsn());
            time = snapshot.time();
            ingest.beginSnapshot(wanted);
            for (SourceTable table : wanted) {
                notices.accept("Taking a snapshot of " + table.name() + ".");
                snapshot.copy(table, stop, row -> ingest.insert(table.number(), row));
            }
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

    private void follow(Session session, Attachment attachment, boolean untilIdle) {
        // Debezium may acknowledge the position at which it starts.
        ingest.flush();
        Position start = Position.parse(ingest.position().orElseThrow());
        start.requireIn(session);
        ServerRequirements.check(session);
        attachment.awaitRelease(pace.slotWait(), stop, notices);
        attachment.requireChangesAfter(start);
        TransactionAssembler assembler = new TransactionAssembler(ingest, checkTables(session, attachment), start);

        long idleMarker = Attachment.emitMarker(session);
        Deadline heartbeat = Deadline.after(pace.heartbeat());
        try (EmbeddedDebezium debezium = EmbeddedDebezium.start(address, DebeziumSettings.of(address, slot, start))) {
            while (!untilIdle || assembler.position().isBefore(idleMarker)) {
                stop.throwIfRequested();
                debezium.poll().ifPresent(batch -> {
                    batch.records().forEach(assembler::accept);
                    ingest.flush();
                    batch.acknowledge();
                });
                if (heartbeat.hasPassed()) {
                    checkTables(session, attachment);
                    Attachment.emitMarker(session);
                    heartbeat = Deadline.after(pace.heartbeat());
                }
            }
        } catch (RuntimeException e) {
            cleanUp(e, ingest::discard);
            cleanUp(e, ingest::flush);
            throw e;
        }
        ingest.discard();
    }

    /** DDL sends no event, so a table that is dropped or replaced would otherwise just fall silent. */
    private Map<RelationName, SourceTable> checkTables(Session session, Attachment attachment) {
        List<SourceTable> followed = ingest.tables();
        List<TableDefinition> tables = TableRequirements.check(session, relations(followed));
        attachment.requirePublished(tables);
        Map<RelationName, SourceTable> byName = new HashMap<>();
        for (int i = 0; i < tables.size(); i++) {
            byName.put(tables.get(i).name(), followed.get(i));
        }
        return byName;
    }

    private static List<Relation> relations(List<SourceTable> tables) {
        return tables.stream().map(SourceTable::relation).toList();
    }

    /** A source that was never reached is more likely a wrong address than an outage, and is reported at once. */
    private void endureOrThrow(LockstepException failure) {
        if (outage != null && outage.isOver(ingest.position())) {
            outage = null;
        }
        ErrorCode code = failure.code();
        // In an outage, the reader that holds the slot is this run's own lost connection.
        boolean mayPass = code == ErrorCode.SOURCE_UNAVAILABLE || (code == ErrorCode.SLOT_BUSY && outage != null);
        if (!hasConnected || !mayPass || (outage != null && outage.hasLastedTooLong())) {
            leavesSlot &= code != ErrorCode.SLOT_LOST && code != ErrorCode.SOURCE_MISMATCH;
            throw code.facts().contains(Fact.SOURCE) ? failure.with(Fact.SOURCE, address) : failure;
        }
        if (outage == null) {
            outage = new Outage(ingest.position(), pace.outage());
            notices.accept("Reconnecting to " + address + " for up to "
                    + pace.outage().toSeconds() + " s: " + failure.getMessage());
        }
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
