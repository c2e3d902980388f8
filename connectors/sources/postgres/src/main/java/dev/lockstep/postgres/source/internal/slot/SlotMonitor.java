package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.StoppableTask;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.setup.PostgresServerRequirements;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Duration;

/**
 * Checks in one query whether the slot has a reader, how far behind the store is, and whether it is safe to
 * acknowledge.
 */
public final class SlotMonitor {
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

    private static final String STATE = "SELECT pg_current_wal_lsn(), " + PostgresServerRequirements.IS_NO_STANDBY
            + ", EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND active)";

    private final PostgresSession session;
    private final String slot;
    private final SourceMonitor monitor;
    private Deadline next = Deadline.after(INTERVAL);
    private boolean hasSeenReader;

    private record State(long end, boolean isNoStandby, boolean isRead) {}

    public SlotMonitor(FollowContext context, PostgresSession session) {
        this.session = session;
        this.slot = ReplicationSlot.nameOf(context);
        this.monitor = context.monitor();
        session.setReadTimeout(READ_TIMEOUT);
    }

    /** Keeps the monitor current on a connection of its own, while the run's thread is busy with the first snapshot. */
    public static StoppableTask<Boolean> inBackground(PostgresAddress address, SourceMonitor monitor) {
        return new StoppableTask<>("lockstep-monitor", stop -> {
            while (true) {
                try (PostgresSession session = PostgresSession.open(address)) {
                    session.setReadTimeout(READ_TIMEOUT);
                    stop.onRequest(session::abort);
                    while (session.holds("SELECT true")) {
                        monitor.up();
                        stop.pause(INTERVAL);
                    }
                } catch (LockstepException e) {
                    stop.throwIfRequested();
                    monitor.down(e.plainMessage());
                    stop.pause(INTERVAL);
                }
            }
        });
    }

    /** Says that the slot's last reader was closed on purpose. */
    public void expectNewReader() {
        hasSeenReader = false;
    }

    public void checkIfDue(WalPosition read) {
        if (next.hasPassed()) {
            check(read);
        }
    }

    /**
     * Call it before each acknowledgement. It throws if the server counts Lockstep as a synchronous standby, so that
     * no commit is ever confirmed in a real standby's place.
     */
    public void check(WalPosition read) {
        State state = session.queryOne(
                STATE,
                row -> new State(WalPosition.parseLsn(row.getString(1)), row.getBoolean(2), row.getBoolean(3)),
                slot);
        next = Deadline.after(INTERVAL);
        monitor.backlog(state.end - read.lsn(), SourceMonitor.Unit.BYTES);
        if (!state.isNoStandby) {
            throw PostgresServerRequirements.standbyRefusal();
        }
        if (state.isRead) {
            hasSeenReader = true;
            monitor.up();
        } else if (hasSeenReader) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error("the server has closed the replication connection");
        }
    }
}
