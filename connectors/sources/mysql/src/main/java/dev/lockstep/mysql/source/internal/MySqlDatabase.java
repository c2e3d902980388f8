package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.ChangeLog;
import dev.lockstep.database.internal.Database;
import dev.lockstep.database.internal.DatabaseConnection;
import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateSnapshots;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.LogReader;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlHosts;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.table.MySqlSnapshot;
import dev.lockstep.mysql.source.internal.table.PresentTable;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.List;

/** MySQL's part in one run of a {@link dev.lockstep.database.internal.DatabaseFollower}. */
final class MySqlDatabase implements Database<LogEntry> {
    /** Long enough for a swap of two tables that takes two statements. */
    private static final Duration RENAME_GRACE_PERIOD = Duration.ofSeconds(2);

    private final MySqlHosts hosts;
    private final PassedProperties passed;
    private final FollowContext context;
    private final ServerMonitor monitor;

    MySqlDatabase(MySqlHosts hosts, PassedProperties passed, FollowContext context, ServerMonitor monitor) {
        this.hosts = hosts;
        this.passed = passed;
        this.context = context;
        this.monitor = monitor;
    }

    @Override
    public String address() {
        return hosts.toString();
    }

    @Override
    public DatabaseConnection<LogEntry> connect() {
        context.store()
                .position()
                .or(context.store()::abandonedPosition)
                .map(BinlogPosition::parse)
                .ifPresent(hosts::preferHostOf);
        MySqlSession session = hosts.open();
        monitor.follow(session.address());
        return new Attempt(session);
    }

    @Override
    public boolean isLogLost(LockstepException failure) {
        return failure.code() == ErrorCode.BINLOG_LOST;
    }

    @Override
    public void reportDown(String cause) {
        monitor.notReading(cause);
    }

    /** Only the stream tells when a position's file was begun. */
    @Override
    public boolean mustStreamAfterSnapshot() {
        return true;
    }

    @Override
    public Duration renameGracePeriod() {
        return RENAME_GRACE_PERIOD;
    }

    /** The session serves only the checks, and is closed after them, since the server would drop it when idle. */
    private final class Attempt implements DatabaseConnection<LogEntry> {
        private final MySqlSession session;

        Attempt(MySqlSession session) {
            this.session = session;
        }

        @Override
        public DatabaseSnapshot takeFirstSnapshot(List<TypedTable> wanted) {
            List<TypedTable> tables;
            try (session) {
                MySqlServerRequirements.check(session);
                context.store()
                        .abandonedPosition()
                        .map(BinlogPosition::parse)
                        .ifPresent(former -> new LogContinuation(hosts, session, former, wanted).requireSameDatabase());
                tables = context.copyable(
                        wanted,
                        table -> PresentTable.find(session, context.store(), table)
                                .define(session));
            }
            MySqlSnapshot snapshot = MySqlSnapshot.forStore(session.address(), tables);
            monitor.reading();
            return snapshot;
        }

        @Override
        public ChangeLog<LogEntry> openLog(String position, LateSnapshots<LogEntry> lateSnapshots) {
            try (session) {
                BinlogPosition stored = BinlogPosition.parse(position);
                MySqlServerRequirements.check(session);
                LogContinuation continuation = new LogContinuation(hosts, session, stored, context.followed());
                LogReader reader = new LogReader(
                        session.address(),
                        session.product(),
                        passed,
                        context.store().scratch(),
                        context.stop());
                return new MySqlLog(context, session, reader, monitor, continuation, lateSnapshots);
            }
        }

        @Override
        public void close() {
            session.close();
        }
    }
}
