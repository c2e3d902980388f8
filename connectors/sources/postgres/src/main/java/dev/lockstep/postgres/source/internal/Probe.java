package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.Deadline;
import dev.lockstep.debezium.engine.internal.Errand;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Duration;

/** Asks the server, in one round trip, whether the slot is read, how far behind the store is, and whether it may acknowledge. */
final class Probe {
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(20);

    private static final String STATE = "SELECT pg_current_wal_lsn(), " + ServerRequirements.IS_NO_STANDBY
            + ", EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND active)";

    private final Session session;
    private final String slot;
    private final SourceMonitor monitor;
    private Deadline next = Deadline.after(INTERVAL);
    private boolean hasSeenReader;

    private record State(long end, boolean isNoStandby, boolean isRead) {}

    Probe(Run run, Session session) {
        this.session = session;
        this.slot = run.slot();
        this.monitor = run.ingest().monitor();
        session.allowSilence(LONGEST_SILENCE);
    }

    /** Keeps the monitor current on a connection of its own, while the run's thread is busy with the first snapshot. */
    static Errand<Boolean> inBackground(Run run) {
        SourceMonitor monitor = run.ingest().monitor();
        return new Errand<>(stop -> {
            while (true) {
                try (Session session = Session.open(run.address())) {
                    session.allowSilence(LONGEST_SILENCE);
                    stop.onRequest(session::abort);
                    while (session.holds("SELECT true")) {
                        monitor.up();
                        stop.pause(INTERVAL);
                    }
                } catch (LockstepException e) {
                    stop.throwIfRequested();
                    monitor.down(String.valueOf(e.getMessage()));
                    stop.pause(INTERVAL);
                }
            }
        });
    }

    /** Says that the slot's last reader was closed on purpose. */
    void expectNewReader() {
        hasSeenReader = false;
    }

    void askIfDue(Position read) {
        if (next.hasPassed()) {
            ask(read);
        }
    }

    /**
     * Call it before each acknowledgement. A commit that could wait for Lockstep as its standby comes after the setting
     * that this finds, so no such commit is ever acknowledged.
     */
    void ask(Position read) {
        State state = session.queryOne(
                STATE,
                row -> new State(Position.parseLsn(row.getString(1)), row.getBoolean(2), row.getBoolean(3)),
                slot);
        next = Deadline.after(INTERVAL);
        monitor.backlog(state.end - read.lsn(), SourceMonitor.Unit.BYTES);
        if (!state.isNoStandby) {
            throw ServerRequirements.standbyRefusal();
        }
        if (state.isRead) {
            hasSeenReader = true;
            monitor.up();
        } else if (hasSeenReader) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error("the server has closed the replication connection");
        }
    }
}
