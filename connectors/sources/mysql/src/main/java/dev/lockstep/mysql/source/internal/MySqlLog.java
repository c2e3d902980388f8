package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.ChangeLog;
import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateSnapshots;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.mysql.source.internal.log.BinlogAssembler;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.LogReader;
import dev.lockstep.mysql.source.internal.log.LogStream;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** The binary log from the store's position on, until the connection is lost. */
final class MySqlLog implements ChangeLog<LogEntry> {
    /** How often the store's position follows a log that changes none of its tables. Each move costs a sync. */
    private static final Duration IDLE_MOVES = Duration.ofMillis(500);

    private final FollowContext context;
    private final LogReader reader;
    private final ServerMonitor monitor;
    private final ServerSettings server;
    /** Where the log ended when it was opened. */
    private final BinlogPosition caughtUpAt;

    private final MySqlFollowedTables followed;
    private final BinlogAssembler assembler;
    /** The followed tables when the server's replication was last checked. */
    private List<TypedTable> checked = List.of();

    private Deadline nextMove = Deadline.after(Duration.ZERO);

    MySqlLog(
            FollowContext context,
            MySqlSession session,
            PassedProperties passed,
            ServerMonitor monitor,
            BinlogPosition start,
            LateSnapshots<LogEntry> lateSnapshots) {
        this.monitor = monitor;
        this.context = context;
        reader = new LogReader(
                session.address(), session.product(), passed, context.store().scratch(), context.stop());
        caughtUpAt = BinlogPosition.current(session);
        server = ServerSettings.read(session);
        followed = new MySqlFollowedTables(context, server);
        assembler = new BinlogAssembler(
                start,
                new IndirectWrites(reader, start, List.of(followed, lateSnapshots)),
                reader,
                server.isCrashSafe());
        monitor.reached(start);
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
        return new ChangeStream() {
            @Override
            public void poll(Runnable betweenTransactions) {
                events.poll(assembler, () -> attendToTables(betweenTransactions));
                report(events);
                attendToTables(betweenTransactions);
                if (nextMove.hasPassed() && assembler.isBetweenTransactions()) {
                    moveStoredPosition();
                }
                context.writer().flush();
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
        String position = position().text();
        if (context.store()
                .position()
                .filter(stored -> !stored.equals(position))
                .isPresent()) {
            context.writer().write(context.writer().newBatch().commit(null, null, position));
            nextMove = Deadline.after(IDLE_MOVES);
        }
    }

    @Override
    public void rewind() {
        assembler.rewind();
        moveStoredPosition();
    }

    @Override
    public LateTable<LogEntry> lateTable(TypedTable wanted, Consumer<String> notices) {
        return new MySqlLateTable(reader.address(), server, wanted);
    }
}
