package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.ChangeLog;
import dev.lockstep.database.internal.Database;
import dev.lockstep.database.internal.DatabaseConnection;
import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateSnapshots;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.table.MySqlSnapshot;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.List;

/** MySQL's part in one run of a {@link dev.lockstep.database.internal.DatabaseFollower}. */
final class MySqlDatabase implements Database<LogEntry> {
    /** Long enough for a swap of two tables that takes two statements. */
    private static final Duration RENAME_GRACE_PERIOD = Duration.ofSeconds(2);

    private final MySqlAddress address;
    private final PassedProperties passed;
    private final FollowContext context;
    private final ServerMonitor monitor;

    MySqlDatabase(MySqlAddress address, PassedProperties passed, FollowContext context, ServerMonitor monitor) {
        this.address = address;
        this.passed = passed;
        this.context = context;
        this.monitor = monitor;
    }

    @Override
    public String address() {
        return address.toString();
    }

    @Override
    public DatabaseConnection<LogEntry> connect() {
        return new Attempt(MySqlSession.open(address));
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
                tables = wanted.stream()
                        .map(table -> MySqlSnapshot.withOrigin(session, table))
                        .toList();
            }
            MySqlSnapshot snapshot = MySqlSnapshot.forStore(address, tables);
            monitor.reading();
            return snapshot;
        }

        @Override
        public ChangeLog<LogEntry> openLog(String position, LateSnapshots<LogEntry> lateSnapshots) {
            try (session) {
                BinlogPosition start = BinlogPosition.parse(position);
                start.requireServer(BinlogPosition.serverOf(session));
                MySqlServerRequirements.check(session);
                start.requireIn(session);
                return new MySqlLog(context, session, passed, monitor, start, lateSnapshots);
            }
        }

        @Override
        public void close() {
            session.close();
        }
    }
}
