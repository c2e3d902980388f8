package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.Deadline;
import dev.lockstep.debezium.engine.internal.EmbeddedDebezium;
import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.connect.source.SourceRecord;

/** Follows the slot from the store's position, for as long as one session lasts. */
final class Follower implements AutoCloseable {
    private final Run run;
    private final Ingest ingest;
    private final Attachment attachment;
    private final Session session;
    private final Probe probe;
    private final Truncations truncations = new Truncations();
    private final CatalogWatch watch;
    private final WantedTables wanted;
    private final TransactionAssembler assembler;
    private Deadline heartbeat;
    private List<SourceTable> pruned = List.of();

    /** @param copyOutage outlives the session, so that a snapshot which keeps failing can end the run */
    Follower(Run run, Session session, Position start, Outage copyOutage) {
        this.run = run;
        ingest = run.ingest();
        attachment = new Attachment(session, ingest.storeId());
        this.session = session;
        probe = new Probe(run, session);
        watch = new CatalogWatch(run, session, truncations);
        wanted = new WantedTables(run, session, copyOutage);
        assembler = new TransactionAssembler(
                start, List.of(new FollowedTables(ingest, session, watch), wanted, truncations));
        heartbeat = Deadline.after(run.pace().heartbeat());
    }

    /** Returns when the run is complete, or when the store has given up its position. */
    void follow() {
        SlotPreview preview = new SlotPreview(run, session, probe);
        LogHistory.requireLastCommit(session, preview, awaitSlot(), assembler.position());
        awaitSlot();
        new BacklogReview(run, session, truncations).settle(preview, assembler.position());
        long idleMarker = watch.look();
        watch.reach(assembler.position());
        do {
            awaitSlot();
        } while (!stream(idleMarker));
        prune();
    }

    /** Gives the LSN up to which the slot has been acknowledged. */
    private long awaitSlot() {
        attachment.awaitRelease(run.pace().slotWait(), run.stop(), run.notices());
        probe.expectNewReader();
        return attachment.requireChangesAfter(assembler.position());
    }

    /** False if the stream must start anew. */
    private boolean stream(long idleMarker) {
        // Debezium may acknowledge the position at which it starts.
        ingest.flush();
        Properties settings = run.passed().over(DebeziumSettings.of(run.address(), run.slot(), assembler.position()));
        boolean isComplete = true;
        try (EmbeddedDebezium debezium = TransactionAssembler.stream(run.address(), settings)) {
            try {
                while (ingest.position().isPresent() && !isIdle(idleMarker)) {
                    step(debezium);
                }
            } catch (LockstepException e) {
                // Closing Debezium can take a minute if the server is silent.
                ingest.monitor().down(String.valueOf(e.getMessage()));
                throw e;
            }
        } catch (Restart e) {
            isComplete = false;
        }
        assembler.discard();
        ingest.flush();
        return isComplete;
    }

    private void step(EmbeddedDebezium debezium) {
        run.stop().throwIfRequested();
        debezium.poll().ifPresentOrElse(this::take, this::attendToTables);
        probe.askIfDue(assembler.position());
        if (heartbeat.hasPassed()) {
            watch.look();
            attendToTables();
            prune();
            heartbeat = Deadline.after(run.pace().heartbeat());
        } else if (!ingest.former().equals(pruned)) {
            prune();
        }
    }

    private boolean isIdle(long marker) {
        return run.untilIdle()
                && !assembler.position().isBefore(marker)
                && ingest.wanted().isEmpty();
    }

    private void take(EmbeddedDebezium.Batch batch) {
        for (SourceRecord record : batch.records()) {
            assembler.accept(record);
            attendToTables();
        }
        ingest.flush();
        probe.ask(assembler.position());
        batch.acknowledge();
    }

    /** Tables are given up and taken on only between transactions. */
    private void attendToTables() {
        if (assembler.isBetweenTransactions()) {
            watch.reach(assembler.position());
            wanted.advance(assembler.position());
        }
    }

    private void prune() {
        pruned = List.copyOf(ingest.former());
        watch.prune(wanted.tables());
    }

    @Override
    public void close() {
        wanted.close();
    }
}
