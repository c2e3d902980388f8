package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.StoppableTask;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.LogFile;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlHosts;
import dev.lockstep.mysql.source.internal.server.MySqlRole;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Polls the server's status once a second, on a thread and a connection of its own, and tells the {@link
 * SourceMonitor}. The thread that reads the log can be busy for a long time, and the stream shows neither where the
 * log ends, nor whether the server is leaving changes out of it, nor that another host has been promoted.
 */
final class ServerMonitor implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration FIRST_CONNECTION_WAIT = Duration.ofMillis(50);
    private static final Duration LONGEST_ANSWER = Duration.ofSeconds(15);

    private final MySqlHosts hosts;
    private final SourceMonitor monitor;
    private final StoppableTask<Boolean> polling;
    private volatile boolean isReading;
    private volatile @Nullable MySqlAddress followed;

    /** The followed server when another was last found to have a better role. */
    private volatile @Nullable MySqlAddress demoted;

    private volatile @Nullable BinlogPosition position;
    private final AtomicBoolean hasUnloggedChange = new AtomicBoolean();

    ServerMonitor(MySqlHosts hosts, SourceMonitor monitor) {
        this.hosts = hosts;
        this.monitor = monitor;
        polling = new StoppableTask<>("lockstep-monitor", this::pollUntilStopped);
    }

    /** Names the server to which the follower has connected. */
    void follow(MySqlAddress address) {
        followed = address;
        demoted = null;
    }

    /** Throws an outage if another of the hosts has taken over, so that the follower connects to that. */
    void requireNotDemoted() {
        MySqlAddress former = demoted;
        if (former != null && former.equals(followed)) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error("another host has taken over from " + former);
        }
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
            MySqlAddress address = followed;
            if (address != null) {
                try (MySqlSession session = MySqlSession.open(address)) {
                    session.setReadTimeout(LONGEST_ANSWER);
                    poll(session, address, stop);
                } catch (LockstepException e) {
                    if (address.equals(followed)) {
                        monitor.down(e.plainMessage());
                        // A replica must have been promoted before it counts for more than a server that may be back
                        // soon.
                        lookForSuccessor(address, MySqlRole.WRITABLE_REPLICA);
                    }
                }
            }
            stop.pause(address == null ? FIRST_CONNECTION_WAIT : INTERVAL);
        }
    }

    private void lookForSuccessor(MySqlAddress address, MySqlRole role) {
        if (hosts.hasSeveral() && role != MySqlRole.PRIMARY) {
            try (MySqlSession best = hosts.open()) {
                if (!best.address().hostDigest().equals(address.hostDigest())
                        && MySqlRole.of(best).compareTo(role) < 0) {
                    demoted = address;
                }
            } catch (LockstepException e) {
                // No host answers, which the stream will notice too.
            }
        }
    }

    private void poll(MySqlSession session, MySqlAddress address, StopSignal stop) {
        ReplicaState last = ReplicaState.read(session);
        hasUnloggedChange.set(!last.isLogged());
        while (address.equals(followed)) {
            measureBacklog(session);
            if (hosts.hasSeveral()) {
                lookForSuccessor(address, MySqlRole.of(session));
            }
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
        if (read != null && read.server().equals(end.server())) {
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
