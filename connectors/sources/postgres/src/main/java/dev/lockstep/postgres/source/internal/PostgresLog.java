package dev.lockstep.postgres.source.internal;

import dev.lockstep.database.internal.ChangeLog;
import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateSnapshots;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.ddl.CatalogWatch;
import dev.lockstep.postgres.source.internal.ddl.PartitionLateTable;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.LogHistory;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.slot.SlotMonitor;
import dev.lockstep.postgres.source.internal.slot.SlotPreview;
import dev.lockstep.postgres.source.internal.snapshot.PostgresLateTable;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.postgres.source.internal.stream.GroupReceiver;
import dev.lockstep.postgres.source.internal.stream.ReceivedGroup;
import dev.lockstep.postgres.source.internal.stream.RecordAssembler;
import dev.lockstep.postgres.source.internal.stream.ReplicationStream;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** The store's replication slot as a log, for as long as one session lasts. It watches the catalog beside the stream. */
final class PostgresLog implements ChangeLog<ChangeEvent> {
    /** Lets the benchmark measure what the look costs the source. Without it, DDL can make a published revision wrong. */
    private static final boolean IS_FENCED = !"false".equals(System.getProperty("lockstep.bench.fence"));

    private final FollowContext context;
    private final PostgresSession session;
    private final PostgresTimeouts timeouts;
    private final LateSnapshots<ChangeEvent> lateSnapshots;
    private final ReplicationSlot slot;
    private final CatalogWatch fence;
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
        this.context = context;
        this.session = session;
        this.timeouts = timeouts;
        this.lateSnapshots = lateSnapshots;
        session.setReadTimeout(SlotMonitor.READ_TIMEOUT);
        slot = new ReplicationSlot(session, context.store().storeId());
        fence = new CatalogWatch(context, session);
        PostgresFollowedTables tables = new PostgresFollowedTables(context, session, fence);
        assembler = new RecordAssembler(start, List.of(tables, lateSnapshots), tables::offer);
        heartbeat = Deadline.after(timeouts.heartbeat());
    }

    /** Before the first stream, refuses a log that is not the store's, and looks for what DDL did while nobody was reading. */
    void reviewBacklog() {
        SlotPreview preview = new SlotPreview(context, session);
        LogHistory.requireLastCommit(session, preview, awaitSlot(), position());
        caughtUpAt = fence.checkTables();
        fence.reportUpTo(position());
    }

    /** Waits until the slot has no reader, and gives the LSN up to which it has been acknowledged. */
    private long awaitSlot() {
        slot.awaitRelease(timeouts.slotWait(), context.stop(), context.notices());
        return slot.requireChangesAfter(position());
    }

    @Override
    public WalPosition position() {
        return assembler.position();
    }

    @Override
    public boolean isCaughtUp() {
        return !position().isBefore(caughtUpAt) && fence.isSettled();
    }

    @Override
    public ChangeStream openStream() {
        awaitSlot();
        context.writer().flush();
        String name = ReplicationSlot.nameOf(context);
        ReplicationStream stream =
                ReplicationStream.open(session.address(), name, name, position().lsn(), context.stop());
        try {
            // The server silently skips ahead to the slot's position, which nobody else can move from here on.
            slot.requireChangesAfter(position());
            context.monitor().up();
            return new SlotStream(stream);
        } catch (RuntimeException e) {
            stream.close();
            throw e;
        }
    }

    /** The way of each group: it is received, fenced, written and flushed, and later acknowledged. */
    private final class SlotStream implements ChangeStream {
        private final Duration interval = Collections.min(List.of(SlotMonitor.INTERVAL, timeouts.heartbeat()));
        private final ReplicationStream stream;
        private final GroupReceiver receiver;
        private final SlotMonitor monitor;
        /** The engine flushes a backlog as it sees fit, but only a flush from here lets the slot move. */
        private Deadline nextFlush = Deadline.after(interval);

        SlotStream(ReplicationStream stream) {
            this.stream = stream;
            receiver = new GroupReceiver(stream, context.stop());
            monitor = new SlotMonitor(context, stream, position(), interval);
            lateSnapshots.wakeWith(monitor::wakeReader);
        }

        @Override
        public void poll(Runnable betweenTransactions) {
            ReceivedGroup group = receiver.receive(longestWait());
            group.forEach(xid -> lookUnlessCovered(xid, group), message -> {
                assembler.accept(message);
                attendToTables(betweenTransactions);
            });
            if (hasUnflushed() && (!group.isFull() || nextFlush.hasPassed())) {
                flush();
            }
            if (group.isEmpty() && assembler.isBetweenTransactions()) {
                fence.lookIfDue();
                attendToTables(betweenTransactions);
            }
        }

        private Duration longestWait() {
            if (hasUnflushed()) {
                return Duration.ZERO;
            }
            // A late snapshot and a pending report have deadlines of their own.
            return lateSnapshots.isBusy() || !fence.isSettled() ? StopSignal.TICK : interval;
        }

        private boolean hasUnflushed() {
            return monitor.durable() != position().lsn();
        }

        private void flush() {
            context.writer().flush();
            monitor.flushed(position());
            nextFlush = Deadline.after(interval);
        }

        /** Acknowledges the rest, so that the next run need not confirm the store's last commit in the log. */
        @Override
        public void close() {
            try (stream) {
                monitor.close();
                if (stream.isIntact()) {
                    monitor.acknowledge(session);
                }
            } catch (LockstepException e) {
                // A slot that is behind loses nothing, and whatever went wrong shows again in the next stream.
            }
        }
    }

    private void lookUnlessCovered(int xid, ReceivedGroup group) {
        if (IS_FENCED && !fence.covers(xid)) {
            fence.look(group);
        }
    }

    private void attendToTables(Runnable betweenTransactions) {
        if (assembler.isBetweenTransactions()) {
            fence.reportUpTo(position());
            checkCatalogIfDue();
            betweenTransactions.run();
        }
    }

    private void checkCatalogIfDue() {
        if (heartbeat.hasPassed()) {
            fence.checkTables();
            fence.reportUpTo(position());
            prunePublication();
            heartbeat = Deadline.after(timeouts.heartbeat());
        } else if (!context.former().equals(pruned)) {
            prunePublication();
        }
    }

    private void prunePublication() {
        pruned = List.copyOf(context.former());
        fence.prune(lateSnapshots.tables());
    }

    @Override
    public void rewind() {
        assembler.discard();
    }

    @Override
    public LateTable<ChangeEvent> lateTable(TypedTable wanted, Consumer<String> notices) {
        return PartitionLateTable.around(
                session.address(), wanted, () -> new PostgresLateTable(context, session, wanted, notices));
    }

    @Override
    public void finish() {
        prunePublication();
    }
}
