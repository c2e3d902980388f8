package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.ChangeLog;
import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateSnapshots;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.ddl.DdlReader;
import dev.lockstep.mysql.source.internal.log.BinlogAssembler;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.LogReader;
import dev.lockstep.mysql.source.internal.log.LogStream;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.ExecutedGtids;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The binary log from the store's position on, until the connection is lost. */
final class MySqlLog implements ChangeLog<LogEntry> {
    /** How often the store's position follows a log that changes none of its tables. Each move costs a sync. */
    private static final Duration IDLE_MOVES = Duration.ofMillis(500);

    /** Events, a stop and a change of the store's tables each end a wait at once. These bound the wait for all else. */
    private static final Duration BUSY_WAIT = Duration.ofMillis(100);

    private static final Duration IDLE_WAIT = Duration.ofSeconds(1);

    private final FollowContext context;
    private final LogContinuation continuation;
    private final LateSnapshots<LogEntry> lateSnapshots;
    private final LogReader reader;
    private final ServerMonitor monitor;
    private final DdlReader ddl;
    /** Where the log ended when it was opened. */
    private final BinlogPosition caughtUpAt;

    private final MySqlFollowedTables followed;
    private final BinlogAssembler assembler;
    /** The followed tables when the server's replication was last checked. */
    private List<TypedTable> checked = List.of();

    private Deadline nextMove = Deadline.after(Duration.ZERO);
    private volatile @Nullable LogStream stream;

    MySqlLog(
            FollowContext context,
            MySqlSession session,
            LogReader reader,
            ServerMonitor monitor,
            LogContinuation continuation,
            LateSnapshots<LogEntry> lateSnapshots) {
        this.monitor = monitor;
        this.context = context;
        this.reader = reader;
        this.continuation = continuation;
        this.lateSnapshots = lateSnapshots;
        BinlogPosition start = continuation.find(reader);
        Optional<ExecutedGtids> executed = ExecutedGtids.loggedBy(session);
        caughtUpAt = BinlogPosition.current(session);

        ServerSettings server = ServerSettings.read(session);
        ddl = new DdlReader(session.address(), server, context.store());
        followed = new MySqlFollowedTables(context, ddl, start, this::moveStoredPosition);
        assembler = new BinlogAssembler(
                start,
                new IndirectWrites(reader, start, List.of(followed, lateSnapshots)),
                reader,
                server.isCrashSafe());
        executed.ifPresent(gtids -> assembler.learnGtidsAt(caughtUpAt, gtids));
        if (!continuation.isOnSameServer()) {
            followed.moveTo(ReplicaState.read(session));
            context.notices().accept("Going on from the same transaction on " + session.address() + ".");
        }
        monitor.reached(start);
        lateSnapshots.wakeWith(this::wake);
        context.stop().onRequest(this::wake);
    }

    private void wake() {
        LogStream events = stream;
        if (events != null) {
            events.wake();
        }
    }

    @Override
    public BinlogPosition position() {
        return assembler.position();
    }

    @Override
    public boolean isCaughtUp() {
        return assembler.hasConfirmedFile() && !position().isBefore(caughtUpAt);
    }

    @Override
    public ChangeStream openStream() {
        LogStream events = reader.open(position());
        stream = events;
        return new ChangeStream() {
            @Override
            public void poll(Runnable betweenTransactions) {
                try {
                    events.poll(
                            lateSnapshots.isBusy() || hasUnstoredPosition() ? BUSY_WAIT : IDLE_WAIT,
                            assembler,
                            () -> attendToTables(betweenTransactions));
                } catch (LockstepException e) {
                    throw assembler.hasConfirmedFile() ? e : continuation.explain(e);
                }
                report(events);
                attendToTables(betweenTransactions);
                if (nextMove.hasPassed() && assembler.isBetweenTransactions()) {
                    moveStoredPosition();
                }
                context.writer().flush();
                if (!position().isBefore(caughtUpAt) || events.isSilent()) {
                    monitor.requireNotDemoted();
                }
            }

            @Override
            public void close() {
                events.close();
            }
        };
    }

    private void report(LogStream events) {
        monitor.reached(position());
        if (events.isSilent()) {
            monitor.notReading("the server sends neither changes nor heartbeats");
        } else if (assembler.hasConfirmedFile()) {
            monitor.reading();
        }
    }

    private void attendToTables(Runnable betweenTransactions) {
        if (assembler.isBetweenTransactions()
                && assembler.hasConfirmedFile()
                && context.store().position().isPresent()) {
            if (monitor.takeUnloggedChange() || !checked.equals(context.followed())) {
                checked = context.followed();
                checkReplication();
            }
            betweenTransactions.run();
        }
    }

    /** A repair is of use only if the server has stopped replicating without a log, so the run ends if it has not. */
    private void checkReplication() {
        try (MySqlSession session = MySqlSession.open(reader.address())) {
            if (followed.repairAfter(ReplicaState.read(session))) {
                MySqlServerRequirements.check(session);
            }
        }
    }

    /** The server purges old files, so the store's position must not stay behind in one. */
    private void moveStoredPosition() {
        if (hasUnstoredPosition()) {
            context.writer()
                    .write(context.writer()
                            .newBatch()
                            .commit(null, null, position().text()));
            nextMove = Deadline.after(IDLE_MOVES);
        }
    }

    private boolean hasUnstoredPosition() {
        return assembler.hasConfirmedFile()
                && context.store()
                        .position()
                        .filter(stored -> !stored.equals(position().text()))
                        .isPresent();
    }

    @Override
    public void rewind() {
        assembler.rewind();
        moveStoredPosition();
    }

    @Override
    public LateTable<LogEntry> lateTable(TypedTable wanted, Consumer<String> notices) {
        return new MySqlLateTable(ddl, wanted);
    }
}
