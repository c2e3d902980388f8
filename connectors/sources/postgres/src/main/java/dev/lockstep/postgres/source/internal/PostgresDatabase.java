package dev.lockstep.postgres.source.internal;

import dev.lockstep.database.internal.ChangeLog;
import dev.lockstep.database.internal.Database;
import dev.lockstep.database.internal.DatabaseConnection;
import dev.lockstep.database.internal.DatabaseFollower;
import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateSnapshots;
import dev.lockstep.database.internal.StoppableTask;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresHosts.Timeline;
import dev.lockstep.postgres.source.internal.catalog.DefinitionChange;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.setup.FailoverAdvice;
import dev.lockstep.postgres.source.internal.setup.PostgresServerRequirements;
import dev.lockstep.postgres.source.internal.setup.PostgresTableRequirements;
import dev.lockstep.postgres.source.internal.slot.DatabaseIdentity;
import dev.lockstep.postgres.source.internal.slot.LogHistory;
import dev.lockstep.postgres.source.internal.slot.OtherHostsWatch;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.slot.SlotMonitor;
import dev.lockstep.postgres.source.internal.snapshot.ExportedSnapshot;
import dev.lockstep.postgres.source.internal.snapshot.PostgresSnapshot;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's part in one run of a {@link DatabaseFollower}. */
final class PostgresDatabase implements Database<ChangeEvent> {
    private final PostgresAddress address;
    private final PostgresTimeouts timeouts;
    private final FollowContext context;
    /** The server of the last connection. */
    private @Nullable PostgresAddress reached;

    private boolean leavesSlot;

    PostgresDatabase(PostgresAddress address, PostgresTimeouts timeouts, FollowContext context) {
        this.address = address;
        this.timeouts = timeouts;
        this.context = context;
    }

    /** Runs a follower, and at its end warns of a slot that stays behind. */
    void follow() {
        leavesSlot = context.store().position().isPresent();
        context.store()
                .position()
                .or(context.store()::abandonedPosition)
                .map(WalPosition::parse)
                .ifPresent(last -> address.hosts().follow(new Timeline(last.system(), last.timeline())));
        try {
            new DatabaseFollower<>(this, context).run();
        } catch (LockstepException e) {
            leavesSlot &= e.code() != ErrorCode.SLOT_LOST && e.code() != ErrorCode.SOURCE_MISMATCH;
            throw e;
        } finally {
            if (leavesSlot) {
                context.notices()
                        .warn(
                                "The replication slot " + ReplicationSlot.nameOf(context) + " stays in " + address
                                        + ". While nothing reads it, it fills the source's disk. `lockstep detach` removes it.");
            }
        }
    }

    @Override
    public String address() {
        return address.toString();
    }

    @Override
    public DatabaseConnection<ChangeEvent> connect() {
        PostgresSession session = PostgresSession.open(address);
        try {
            arriveAt(session);
            return new Attempt(session);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private void arriveAt(PostgresSession session) {
        if ((reached != null || context.awaitsDatabase()) && session.holds("SELECT pg_is_in_recovery()")) {
            // During a failover, one host name can lead to a standby for a while.
            throw ErrorCode.SOURCE_UNAVAILABLE.error("the server is a standby now");
        }
        if (reached == null) {
            context.monitor().up();
        } else if (!reached.chosen().equals(session.address().chosen())) {
            context.notices().accept("Following the new primary, " + session.address() + ".");
        }
        reached = session.address();
    }

    @Override
    public void reportDown(String cause) {
        context.monitor().down(cause);
    }

    /** The reader that holds the slot is then this run's own lost connection. */
    @Override
    public boolean isAftermathOfOutage(LockstepException failure) {
        return failure.code() == ErrorCode.SLOT_BUSY;
    }

    @Override
    public boolean isLogLost(LockstepException failure) {
        return failure.code() == ErrorCode.SLOT_LOST;
    }

    /** All its connections go to the server that its session has reached. */
    private final class Attempt implements DatabaseConnection<ChangeEvent> {
        private final PostgresSession session;
        private final String slotName = ReplicationSlot.nameOf(context);
        private final ReplicationSlot slot;
        private final List<StoppableTask<Boolean>> background = new ArrayList<>();
        private boolean mayHaveCreatedSlot;

        Attempt(PostgresSession session) {
            this.session = session;
            slot = new ReplicationSlot(session, context.store().storeId());
        }

        @Override
        public DatabaseSnapshot takeFirstSnapshot(List<TypedTable> wanted) {
            List<TypedTable> known = context.store()
                    .abandonedPosition()
                    .map(last -> toCopyAgain(wanted, WalPosition.parse(last)))
                    .orElse(wanted);
            PostgresServerRequirements.check(session);
            Map<TypedTable, TableDefinition> tables = new LinkedHashMap<>();
            context.copyable(known, table -> Map.entry(table, PostgresTableRequirements.check(session, table)))
                    .forEach(checked -> tables.put(checked.getKey(), checked.getValue()));
            // Only a new slot exports a snapshot, so a slot from before a crash or a start over is of no use.
            slot.clear(timeouts.slotWait(), context.stop(), context.notices());
            PostgresServerRequirements.checkFreeSlot(session);
            mayHaveCreatedSlot = true;
            background.add(SlotMonitor.inBackground(session.address(), context.monitor()));
            watchOtherHosts();
            return PostgresSnapshot.withReader(
                    session.address(),
                    reader -> snapshotOfNewSlot(reader, List.copyOf(tables.keySet()), List.copyOf(tables.values())));
        }

        /**
         * In a database that was moved, an old OID may stand for another table, so the tables go by their names alone. Otherwise a
         * table that is in the middle of a migration is left to a late snapshot, which can wait for it.
         */
        private List<TypedTable> toCopyAgain(List<TypedTable> wanted, WalPosition abandoned) {
            return switch (DatabaseIdentity.of(session, abandoned, slotName, wanted)) {
                case MOVED -> {
                    context.notices()
                            .warn("If the database's old server goes on running, drop the replication slot " + slotName
                                    + " there, or it fills that server's disk.");
                    yield wanted.stream().map(table -> table.withOrigin("")).toList();
                }
                case SAME -> wanted.stream().filter(this::isReadyToCopy).toList();
            };
        }

        private boolean isReadyToCopy(TypedTable table) {
            Optional<TableDefinition> found =
                    TableDefinition.find(session, table, context.store().namesInUse(table));
            return found.equals(TableDefinition.find(session, table))
                    && found.filter(now -> now.isLogged() && now.identifiesRows())
                            .filter(now -> new DefinitionChange(table, now)
                                    .gone()
                                    .noneMatch(column -> context.store().isRead(table, column.name())))
                            .isPresent();
        }

        private PostgresSnapshot snapshotOfNewSlot(
                PostgresSession reader, List<TypedTable> wanted, List<TableDefinition> definitions) {
            try (PostgresSession replication = PostgresSession.openForReplication(session.address())) {
                long timeline = replication.timeline();
                leavesSlot = true;
                ReplicationSlot.Start start = slot.create(replication, definitions, context.stop(), context.notices());
                ExportedSnapshot snapshot = ExportedSnapshot.enter(reader, start.snapshot());
                snapshot.lock(wanted, session);
                WalPosition position = WalPosition.current(session).on(timeline).at(start.lsn());
                List<TypedTable> withOrigins = wanted.stream()
                        .map(table -> snapshot.withOrigin(table, slotName))
                        .toList();
                return new PostgresSnapshot(snapshot, withOrigins, position, snapshot.time());
            }
        }

        /** A store that has views to repair keeps its publication, by which it knows a database that was moved. */
        @Override
        public void abandonFirstSnapshot() {
            if (mayHaveCreatedSlot) {
                if (context.store().abandonedPosition().isPresent()) {
                    slot.removeSlot();
                } else {
                    slot.remove();
                }
                leavesSlot = false;
            }
        }

        @Override
        public ChangeLog<ChangeEvent> openLog(String position, LateSnapshots<ChangeEvent> lateSnapshots) {
            WalPosition stored = WalPosition.parse(position);
            DatabaseIdentity identity = DatabaseIdentity.of(session, stored, slotName, context.followed());
            new Publication(session, slotName).requireSameFor(context.followed());
            PostgresServerRequirements.check(session);
            // A copy of a store that is running must be refused before it gives up its position.
            slot.awaitRelease(timeouts.slotWait(), context.stop(), context.notices());
            if (identity == DatabaseIdentity.MOVED) {
                throw ErrorCode.SLOT_LOST.error("the database has been upgraded, or restored from a dump");
            }
            WalPosition start;
            try (PostgresSession replication = PostgresSession.openForReplication(session.address())) {
                start = LogHistory.onPresentTimeline(replication, stored);
                slot.requireChangesAfter(start);
                slot.enableFailover(replication);
            }
            watchOtherHosts();
            FailoverAdvice.awaitedStandbys(session)
                    .ifPresent(problem -> context.notices().warn("In " + session.address() + ", " + problem + "."));
            PostgresLog log = new PostgresLog(context, session, timeouts, start, lateSnapshots);
            log.reviewBacklog();
            return log;
        }

        private void watchOtherHosts() {
            if (!session.address().atOtherHosts().isEmpty()) {
                background.add(
                        new OtherHostsWatch(session, slotName, timeouts.outage()).inBackground(timeouts.heartbeat()));
            }
        }

        @Override
        public void close() {
            try (session) {
                background.forEach(StoppableTask::close);
            }
        }
    }
}
