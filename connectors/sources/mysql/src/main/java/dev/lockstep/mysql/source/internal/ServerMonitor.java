package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.StoppableTask;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.LogFile;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Polls the server's status once a second, on a thread and a connection of its own, and tells the {@link
 * SourceMonitor}. The thread that reads the log can be busy for a long time, and the stream shows neither where the
 * log ends nor whether the server is leaving changes out of it.
 */
final class ServerMonitor implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_ANSWER = Duration.ofSeconds(15);

    private final MySqlAddress address;
    private final SourceMonitor monitor;
    private final StoppableTask<Boolean> polling;
    private volatile boolean isReading;
    private volatile @Nullable BinlogPosition position;
    private final AtomicBoolean hasUnloggedChange = new AtomicBoolean();

    ServerMonitor(MySqlAddress address, SourceMonitor monitor) {
        this.address = address;
        this.monitor = monitor;
        polling = new StoppableTask<>("lockstep-monitor", this::pollUntilStopped);
    }

    /** Says that a snapshot or the stream is being read, so that the source is up for as long as the server answers. */
    void reading() {
        if (!isReading) {
            isReading = true;
            monitor.up();
        }
    }

    void notReading(String cause) {
        isReading = false;
        monitor.down(cause);
    }

    void reached(BinlogPosition read) {
        position = read;
    }

    /** Whether the server may have replicated changes without logging them, since the last call. */
    boolean takeUnloggedChange() {
        return hasUnloggedChange.getAndSet(false);
    }

    private boolean pollUntilStopped(StopSignal stop) {
        while (true) {
            try (MySqlSession session = MySqlSession.open(address)) {
                session.setReadTimeout(LONGEST_ANSWER);
                poll(session, stop);
            } catch (LockstepException e) {
                monitor.down(e.plainMessage());
            }
            stop.pause(INTERVAL);
        }
    }

    private void poll(MySqlSession session, StopSignal stop) {
        ReplicaState last = ReplicaState.read(session);
        hasUnloggedChange.set(!last.isLogged());
        while (true) {
            measureBacklog(session);
            if (isReading) {
                monitor.up();
            }
            stop.pause(INTERVAL);
            // It takes a restart of the server to stop the logging, and that ends the session.
            if (!last.isLogged()) {
                ReplicaState now = ReplicaState.read(session);
                hasUnloggedChange.compareAndSet(false, !now.equals(last));
                last = now;
            }
        }
    }

    private void measureBacklog(MySqlSession session) {
        BinlogPosition end = BinlogPosition.current(session);
        BinlogPosition read = position;
        if (read != null) {
            long bytes = end.file().equals(read.file())
                    ? end.offset()
                    : LogFile.list(session).stream()
                            .dropWhile(file -> !file.name().equals(read.file()))
                            .mapToLong(LogFile::bytes)
                            .sum();
            monitor.backlog(bytes - read.offset(), SourceMonitor.Unit.BYTES);
        }
    }

    @Override
    public void close() {
        polling.close();
    }
}
