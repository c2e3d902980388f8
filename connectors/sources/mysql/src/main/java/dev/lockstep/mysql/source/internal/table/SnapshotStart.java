package dev.lockstep.mysql.source.internal.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.Grants;
import dev.lockstep.mysql.source.internal.server.MySqlFailures;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Starts a snapshot's transaction at a known place in the log. */
final class SnapshotStart {
    private static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
    private static final String XA_COMMITS = "SHOW GLOBAL STATUS LIKE 'Com_xa_commit'";
    private static final Duration QUIET_MOMENT_SEARCH = Duration.ofSeconds(2);
    private static final Duration LONGEST_XA_COMMIT = Duration.ofMillis(500);
    private static final int DATABASE_DENIED = 1044;
    private static final int ACCESS_DENIED = 1045;
    private static final int LOCK_TIMEOUT = 1205;
    private static final int PRIVILEGE_NEEDED = 1227;

    private SnapshotStart() {}

    static BinlogPosition begin(MySqlSession reader, Set<RelationName> tables) {
        reader.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        try {
            return reader.product() == ServerProduct.MARIADB ? inMariaDb(reader) : inMySql(reader, tables);
        } catch (LockstepException e) {
            throw MySqlFailures.isAnyOf(e, LOCK_TIMEOUT)
                    ? ErrorCode.SOURCE_UNAVAILABLE.error(
                            "a long statement or transaction keeps the snapshot from its lock", e)
                    : e;
        }
    }

    /**
     * MariaDB tells where a snapshot is. But it logs an XA COMMIT a moment before its rows can be seen, so the snapshot must
     * begin while none is under way.
     */
    private static BinlogPosition inMariaDb(MySqlSession reader) {
        for (Deadline end = Deadline.after(QUIET_MOMENT_SEARCH); !end.hasPassed(); ) {
            Map<String, String> commits = reader.pairs(XA_COMMITS);
            List<String> prepared = preparedXa(reader);
            BinlogPosition position = startAndAsk(reader);
            if (commits.equals(reader.pairs(XA_COMMITS)) && stayPrepared(reader, prepared)) {
                return position;
            }
        }
        try (MySqlSession locker = MySqlSession.open(reader.address())) {
            if (!lockGlobally(locker)) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error(
                        "XA transactions commit without a pause, and the account lacks RELOAD to make one for the snapshot");
            }
            return startAndAsk(reader);
        }
    }

    private static List<String> preparedXa(MySqlSession session) {
        return session.query("XA RECOVER FORMAT = 'SQL'", row -> row.getString(4));
    }

    /**
     * Whether some XA transactions stay prepared for a while. One whose commit was under way soon leaves the list.
     */
    private static boolean stayPrepared(MySqlSession reader, List<String> prepared) {
        for (Deadline end = Deadline.after(LONGEST_XA_COMMIT); !prepared.isEmpty() && !end.hasPassed(); ) {
            if (!preparedXa(reader).containsAll(prepared)) {
                return false;
            }
            LockSupport.parkNanos(1_000_000);
        }
        return true;
    }

    private static BinlogPosition startAndAsk(MySqlSession reader) {
        reader.execute(START);
        Map<String, String> status = reader.pairs("SHOW SESSION STATUS LIKE 'binlog_snapshot_%'");
        return BinlogPosition.in(
                reader,
                requireNonNull(status.get("binlog_snapshot_file")),
                Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))));
    }

    /** MySQL does not tell where a snapshot is, so the tables' commits must stand still for the moment that it takes to ask. */
    private static BinlogPosition inMySql(MySqlSession reader, Set<RelationName> tables) {
        try (MySqlSession locker = MySqlSession.open(reader.address())) {
            if (!tables.isEmpty() && !lockGlobally(locker)) {
                lockTables(locker, tables);
            }
            reader.execute(START);
            return BinlogPosition.current(locker);
        }
    }

    /** RDS and Aurora refuse this lock even to an account with RELOAD. */
    private static boolean lockGlobally(MySqlSession locker) {
        try {
            locker.execute("FLUSH TABLES WITH READ LOCK");
            return true;
        } catch (LockstepException e) {
            if (!MySqlFailures.isAnyOf(e, ACCESS_DENIED, PRIVILEGE_NEEDED)) {
                throw e;
            }
            return false;
        }
    }

    /** Locks the tables against writes, which waits for the open transactions that have written them. */
    private static void lockTables(MySqlSession locker, Set<RelationName> tables) {
        try {
            locker.execute("LOCK TABLES "
                    + tables.stream()
                            .map(table -> TokenCursor.quote(table) + " READ")
                            .collect(joining(", ")));
        } catch (LockstepException e) {
            if (!MySqlFailures.isAnyOf(e, DATABASE_DENIED)) {
                throw e;
            }
            Grants grants = Grants.read(locker);
            throw tables.stream()
                    .filter(table -> !grants.holdsOn(table, "LOCK TABLES"))
                    .findFirst()
                    .map(table -> lockRefusal(locker, table))
                    .orElse(e);
        }
    }

    static LockstepException lockRefusal(MySqlSession session, RelationName table) {
        return ErrorCode.SOURCE_SETUP
                .error("the account may take no lock with which to place a snapshot in the binary log")
                .with(
                        Fact.REMEDY,
                        Grants.statement(
                                session, "LOCK TABLES", TokenCursor.quote(requireNonNull(table.schema())) + ".*"));
    }
}
