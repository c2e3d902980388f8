package dev.lockstep.debezium.internal;

import dev.lockstep.debezium.engine.internal.Deadline;
import dev.lockstep.debezium.engine.internal.EmbeddedDebezium;
import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.source.SourceTable;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.connect.source.SourceRecord;

/** Follows the slot from the store's position, for as long as one session lasts. */
final class Follower implements AutoCloseable {
    private final Run run;
    private final Ingest ingest;
    private final Attachment attachment;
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
        watch = new CatalogWatch(run, session);
        wanted = new WantedTables(run, session, copyOutage);
        assembler = new TransactionAssembler(start, List.of(new FollowedTables(ingest, session, watch), wanted));
        heartbeat = Deadline.after(run.pace().heartbeat());
    }

    /** Returns when the run is complete, or when the store has given up its position. */
    void follow() {
        awaitSlot();
        long idleMarker = watch.look();
        while (!stream(idleMarker)) {
            awaitSlot();
        }
        prune();
    }

    private void awaitSlot() {
        attachment.awaitRelease(run.pace().slotWait(), run.stop(), run.notices());
        attachment.requireChangesAfter(assembler.position());
    }

    /** False if the stream must start anew. */
    private boolean stream(long idleMarker) {
        // Debezium may acknowledge the position at which it starts.
        ingest.flush();
        Properties settings = run.passed().over(DebeziumSettings.of(run.address(), run.slot(), assembler.position()));
        boolean isComplete = true;
        try (EmbeddedDebezium debezium = TransactionAssembler.stream(run.address(), settings)) {
            while (ingest.position().isPresent() && !isIdle(idleMarker)) {
                run.stop().throwIfRequested();
                debezium.poll().ifPresentOrElse(this::take, this::attendToTables);
                if (heartbeat.hasPassed()) {
                    watch.look();
                    prune();
                    heartbeat = Deadline.after(run.pace().heartbeat());
                } else if (!ingest.former().equals(pruned)) {
                    prune();
                }
            }
        } catch (Restart e) {
            isComplete = false;
        }
        assembler.discard();
        ingest.flush();
        return isComplete;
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
