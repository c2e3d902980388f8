package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.StoppableTask;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.setup.PostgresServerRequirements;
import dev.lockstep.postgres.source.internal.stream.ReplicationStream;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Acknowledges what the store has made durable, at intervals and on a thread and a session of its own. No commit waits for
 * it, and the server hears from the stream however long the engine is busy.
 *
 * <p>One query comes before each acknowledgement. It measures the backlog, and refuses a server that counts Lockstep as a
 * synchronous standby, so that no commit is ever confirmed in a real standby's place. Any failure cuts the stream. A server
 * that shuts down ends the session first, and so never waits for a stream that nobody is reading.
 */
public final class SlotMonitor implements AutoCloseable {
    public static final Duration INTERVAL = Duration.ofSeconds(1);
    public static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

    private static final String STATE = "SELECT pg_current_wal_lsn(), " + PostgresServerRequirements.IS_NO_STANDBY
            + ", EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND active)";

    private final ReplicationStream stream;
    private final String slot;
    private final SourceMonitor monitor;
    private final Semaphore wakeUps = new Semaphore(0);
    private final StoppableTask<Boolean> task;
    private volatile long durable;

    private record State(long end, boolean isNoStandby, boolean isRead) {}

    /** @param durable the end of the last transaction that the store has flushed */
    public SlotMonitor(FollowContext context, ReplicationStream stream, WalPosition durable, Duration interval) {
        this.stream = stream;
        this.durable = durable.lsn();
        slot = ReplicationSlot.nameOf(context);
        monitor = context.monitor();
        task = new StoppableTask<>("lockstep-monitor", stop -> run(interval, stop));
    }

    private boolean run(Duration interval, StopSignal stop) {
        stop.onRequest(wakeUps::release);
        try {
            // A short stream needs no session here.
            pause(interval, stop);
            try (PostgresSession session = open(stream.address(), stop)) {
                while (true) {
                    acknowledge(session);
                    pause(interval, stop);
                }
            }
        } catch (LockstepException e) {
            stop.throwIfRequested();
            monitor.down(e.plainMessage());
            stream.fail(e);
            return false;
        }
    }

    private void pause(Duration interval, StopSignal stop) {
        Deadline end = Deadline.after(interval);
        try {
            while (wakeUps.tryAcquire(end.left().toNanos(), TimeUnit.NANOSECONDS)) {
                wakeUps.drainPermits();
                stop.throwIfRequested();
                stream.requestKeepalive();
                if (end.hasPassed()) {
                    return;
                }
            }
        } catch (InterruptedException e) {
            throw StopSignal.Stopped.byInterrupt();
        }
    }

    /** Says that the store has flushed all up to a position. Throws if the thread has died, so the slot never stalls unnoticed. */
    public void flushed(WalPosition position) {
        durable = position.lsn();
        task.result();
    }

    /** The LSN up to which the store has flushed. */
    public long durable() {
        return durable;
    }

    /** Ends the reader's wait for the stream. Any thread may call it, and it never blocks. */
    public void wakeReader() {
        wakeUps.release();
    }

    /** Checks and acknowledges at once, with the caller's session. */
    public void acknowledge(PostgresSession session) {
        // Read before the check, which then is later than every commit that is confirmed.
        long lsn = durable;
        State state = session.queryOne(
                STATE,
                row -> new State(WalPosition.parseLsn(row.getString(1)), row.getBoolean(2), row.getBoolean(3)),
                slot);
        monitor.backlog(state.end - lsn, SourceMonitor.Unit.BYTES);
        if (!state.isNoStandby) {
            throw PostgresServerRequirements.standbyRefusal();
        }
        if (!state.isRead) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error("the server has closed the replication connection");
        }
        stream.acknowledge(lsn);
        monitor.up();
    }

    @Override
    public void close() {
        task.close();
    }

    /** Keeps the monitor current on a connection of its own, while the run's thread is busy with the first snapshot. */
    public static StoppableTask<Boolean> inBackground(PostgresAddress address, SourceMonitor monitor) {
        return new StoppableTask<>("lockstep-monitor", stop -> {
            while (true) {
                try (PostgresSession session = open(address, stop)) {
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

    private static PostgresSession open(PostgresAddress address, StopSignal stop) {
        PostgresSession session = PostgresSession.open(address);
        try {
            session.setReadTimeout(READ_TIMEOUT);
            stop.onRequest(session::abort);
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }
}
