package dev.lockstep.postgres.source.internal;

import dev.lockstep.database.internal.ChangeLog;
import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateSnapshots;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.debezium.engine.internal.EmbeddedDebezium;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.ddl.BacklogReview;
import dev.lockstep.postgres.source.internal.ddl.CatalogWatch;
import dev.lockstep.postgres.source.internal.ddl.Truncations;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.LogHistory;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.slot.SlotMonitor;
import dev.lockstep.postgres.source.internal.slot.SlotPreview;
import dev.lockstep.postgres.source.internal.snapshot.PostgresLateTable;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.postgres.source.internal.stream.DebeziumStream;
import dev.lockstep.postgres.source.internal.stream.PostgresConnectorSettings;
import dev.lockstep.postgres.source.internal.stream.RecordAssembler;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;

/** The store's replication slot as a log, for as long as one session lasts. It watches the catalog beside the stream. */
final class PostgresLog implements ChangeLog<ChangeEvent> {
    private final FollowContext context;
    private final PostgresSession session;
    private final PassedProperties passed;
    private final PostgresTimeouts timeouts;
    private final LateSnapshots<ChangeEvent> lateSnapshots;
    private final ReplicationSlot slot;
    private final SlotMonitor monitor;
    private final Truncations truncations = new Truncations();
    private final CatalogWatch watch;
    private final RecordAssembler assembler;
    private Deadline heartbeat;
    /** The store's former tables when the publication was last pruned. */
    private List<TypedTable> pruned = List.of();
    /** The LSN of a marker that follows every transaction which had committed when the log was opened. */
    private long caughtUpAt;

    PostgresLog(
            FollowContext context,
            PostgresSession session,
            PostgresTimeouts timeouts,
            WalPosition start,
            LateSnapshots<ChangeEvent> lateSnapshots) {
        this(context, session, PassedProperties.NONE, timeouts, start, lateSnapshots);
    }

    PostgresLog(
            FollowContext context,
            PostgresSession session,
            PassedProperties passed,
            PostgresTimeouts timeouts,
            WalPosition start,
            LateSnapshots<ChangeEvent> lateSnapshots) {
        this.context = context;
        this.session = session;
        this.passed = passed;
        this.timeouts = timeouts;
        this.lateSnapshots = lateSnapshots;
        slot = new ReplicationSlot(session, context.store().storeId());
        monitor = new SlotMonitor(context, session);
        watch = new CatalogWatch(context, session, truncations);
        assembler = new RecordAssembler(
                start, List.of(new PostgresFollowedTables(context, session, watch), lateSnapshots, truncations));
        heartbeat = Deadline.after(timeouts.heartbeat());
    }

    /** Before the first stream, refuses a log that is not the store's, and looks for what DDL did while nobody was reading. */
    void reviewBacklog() {
        SlotPreview preview = new SlotPreview(context, session, monitor);
        LogHistory.requireLastCommit(session, preview, awaitSlot(), position());
        awaitSlot();
        new BacklogReview(context, session, truncations).settle(preview, position());
        caughtUpAt = watch.checkTables();
        watch.reportUpTo(position());
    }

    /** Waits until the slot has no reader, and gives the LSN up to which it has been acknowledged. */
    private long awaitSlot() {
        slot.awaitRelease(timeouts.slotWait(), context.stop(), context.notices());
        monitor.expectNewReader();
        return slot.requireChangesAfter(position());
    }

    @Override
    public WalPosition position() {
        return assembler.position();
    }

    @Override
    public boolean isCaughtUp() {
        return !position().isBefore(caughtUpAt);
    }

    @Override
    public ChangeStream openStream() {
        awaitSlot();
        // Debezium may acknowledge the position at which it starts.
        context.writer().flush();
        PostgresAddress address = session.address();
        DebeziumStream debezium = new DebeziumStream(
                address,
                passed.over(PostgresConnectorSettings.of(address, ReplicationSlot.nameOf(context), position())));
        return new ChangeStream() {
            @Override
            public void poll(Runnable betweenTransactions) {
                Runnable attendToTables = () -> {
                    if (assembler.isBetweenTransactions()) {
                        watch.reportUpTo(position());
                        betweenTransactions.run();
                    }
                };
                debezium.poll().ifPresentOrElse(batch -> take(batch, attendToTables), attendToTables);
                monitor.checkIfDue(position());
                checkCatalogIfDue(attendToTables);
            }

            @Override
            public void close() {
                debezium.close();
            }
        };
    }

    private void take(EmbeddedDebezium.Batch batch, Runnable attendToTables) {
        for (SourceRecord record : batch.records()) {
            assembler.accept(record);
            attendToTables.run();
        }
        context.writer().flush();
        monitor.check(position());
        batch.acknowledge();
    }

    private void checkCatalogIfDue(Runnable attendToTables) {
        if (heartbeat.hasPassed()) {
            watch.checkTables();
            attendToTables.run();
            prunePublication();
            heartbeat = Deadline.after(timeouts.heartbeat());
        } else if (!context.former().equals(pruned)) {
            prunePublication();
        }
    }

    private void prunePublication() {
        pruned = List.copyOf(context.former());
        watch.prune(lateSnapshots.tables());
    }

    @Override
    public void rewind() {
        assembler.discard();
    }

    @Override
    public LateTable<ChangeEvent> lateTable(TypedTable wanted, Consumer<String> notices) {
        return new PostgresLateTable(session, ReplicationSlot.nameOf(context), wanted, notices);
    }

    @Override
    public void finish() {
        prunePublication();
    }
}
