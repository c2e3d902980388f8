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
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.setup.PostgresServerRequirements;
import dev.lockstep.postgres.source.internal.setup.PostgresTableRequirements;
import dev.lockstep.postgres.source.internal.slot.LogHistory;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.slot.SlotMonitor;
import dev.lockstep.postgres.source.internal.snapshot.ExportedSnapshot;
import dev.lockstep.postgres.source.internal.snapshot.PostgresSnapshot;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's part in one run of a {@link DatabaseFollower}. */
final class PostgresDatabase implements Database<ChangeEvent> {
    private final PostgresAddress address;
    private final PostgresTimeouts timeouts;
    private final FollowContext context;
    private boolean hasConnected;
    private boolean leavesSlot;

    PostgresDatabase(PostgresAddress address, Object unused, PostgresTimeouts timeouts, FollowContext context) {
        this(address, timeouts, context);
    }

    PostgresDatabase(PostgresAddress address, PostgresTimeouts timeouts, FollowContext context) {
        this.address = address;
        this.timeouts = timeouts;
        this.context = context;
    }

    /** Runs a follower, and at its end warns of a slot that stays behind. */
    void follow() {
        leavesSlot = context.store().position().isPresent();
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
        if (!hasConnected) {
            hasConnected = true;
            context.monitor().up();
        }
        return new Attempt(session);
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

    private final class Attempt implements DatabaseConnection<ChangeEvent> {
        private final PostgresSession session;
        private final ReplicationSlot slot;
        private @Nullable StoppableTask<Boolean> monitoring;
        private boolean mayHaveCreatedSlot;

        Attempt(PostgresSession session) {
            this.session = session;
            slot = new ReplicationSlot(session, context.store().storeId());
        }

        @Override
        public DatabaseSnapshot takeFirstSnapshot(List<TypedTable> wanted) {
            PostgresServerRequirements.check(session);
            List<TableDefinition> tables = wanted.stream()
                    .map(table -> PostgresTableRequirements.check(session, table))
                    .toList();
            // Only a new slot exports a snapshot, so a slot from before a crash or a start over is of no use.
            slot.clear(timeouts.slotWait(), context.stop(), context.notices());
            PostgresServerRequirements.checkFreeSlot(session);
            mayHaveCreatedSlot = true;
            monitoring = SlotMonitor.inBackground(address, context.monitor());
            return PostgresSnapshot.withReader(address, reader -> {
                try (PostgresSession replication = PostgresSession.openForReplication(address)) {
                    long timeline = LogHistory.timeline(replication);
                    leavesSlot = true;
                    ReplicationSlot.Start start = slot.create(replication, tables, context.stop(), context.notices());
                    ExportedSnapshot snapshot = ExportedSnapshot.enter(reader, start.snapshot());
                    snapshot.lock(wanted, session);
                    WalPosition position =
                            WalPosition.current(session).on(timeline).at(start.lsn());
                    List<TypedTable> withOrigins = wanted.stream()
                            .map(table -> snapshot.withOrigin(table, ReplicationSlot.nameOf(context)))
                            .toList();
                    return new PostgresSnapshot(snapshot, withOrigins, position, snapshot.time());
                }
            });
        }

        @Override
        public void abandonFirstSnapshot() {
            if (mayHaveCreatedSlot) {
                slot.remove();
                leavesSlot = false;
            }
        }

        @Override
        public ChangeLog<ChangeEvent> openLog(String position, LateSnapshots<ChangeEvent> lateSnapshots) {
            WalPosition stored = WalPosition.parse(position);
            stored.requireIn(session);
            new Publication(session, ReplicationSlot.nameOf(context)).requireSameFor(context.followed());
            PostgresServerRequirements.check(session);
            WalPosition start;
            try (PostgresSession replication = PostgresSession.openForReplication(address)) {
                start = LogHistory.onPresentTimeline(replication, stored);
            }
            PostgresLog log = new PostgresLog(context, session, timeouts, start, lateSnapshots);
            log.reviewBacklog();
            return log;
        }

        @Override
        public void close() {
            try (session) {
                if (monitoring != null) {
                    monitoring.close();
                }
            }
        }
    }
}
