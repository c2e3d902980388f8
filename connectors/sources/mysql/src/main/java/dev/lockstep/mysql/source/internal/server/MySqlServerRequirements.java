package dev.lockstep.mysql.source.internal.server;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the server and the account must offer. */
public final class MySqlServerRequirements {
    private static final long SHORTEST_SAFE_EXPIRY_SECONDS = Duration.ofDays(1).toSeconds();

    private final MySqlSession session;
    private final Map<String, String> variables;
    private final List<Finding> findings = new ArrayList<>();

    private MySqlServerRequirements(MySqlSession session) {
        this.session = session;
        variables = session.pairs("SHOW GLOBAL VARIABLES");
    }

    public static List<Finding> examine(MySqlSession session) {
        MySqlServerRequirements server = new MySqlServerRequirements(session);
        server.examineVersion();
        server.examineLog();
        server.examineDurability();
        server.examineGrants();
        return server.findings.stream()
                .map(finding -> finding.with(Fact.SOURCE, session.address()))
                .toList();
    }

    public static void check(MySqlSession session) {
        Finding.requireNoneBlocks(examine(session));
    }

    static boolean isAtLeast(MySqlSession session, int major, int minor) {
        int[] version = Stream.of(session.text("SELECT version()").split("\\D+", -1))
                .limit(2)
                .mapToInt(Integer::parseInt)
                .toArray();
        return Arrays.compare(version, new int[] {major, minor}) >= 0;
    }

    /** MySQL logs the rows that foreign keys change from 9.6 on, unless it is told to leave that work to InnoDB. */
    public static boolean logsCascades(MySqlSession session) {
        return session.pairs("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'")
                .containsValue("OFF");
    }

    private void examineVersion() {
        if (!(session.product() == ServerProduct.MYSQL ? isAtLeast(session, 8, 0) : isAtLeast(session, 10, 5))) {
            findings.add(
                    Finding.blocking(ErrorCode.SOURCE_SETUP, "the server is older than MySQL 8.0 and MariaDB 10.5"));
        }
    }

    private void examineLog() {
        if (!is("log_bin", "ON")) {
            block(
                    "the server writes no binary log",
                    "Start the server with --log-bin --binlog-format=ROW --server-id=1.");
        }
        require("binlog_format", "ROW", "the log would hold statements in place of rows");
        require("binlog_row_image", "FULL", "the log would leave out columns");
        require("binlog_row_value_options", "", "the log would hold parts of JSON documents");
        long expiry = Long.parseLong(variables.getOrDefault("binlog_expire_logs_seconds", "0"));
        if (expiry > 0 && expiry < SHORTEST_SAFE_EXPIRY_SECONDS) {
            findings.add(Finding.warning("the binary log is purged after " + expiry
                            + " s, and a store that is stopped for longer must copy every table again")
                    .with(Fact.REMEDY, set("binlog_expire_logs_seconds", "604800")));
        }
    }

    private void examineDurability() {
        for (String variable : List.of("sync_binlog", "innodb_flush_log_at_trx_commit")) {
            boolean isSynced = is(variable, "1") || (variable.startsWith("innodb") && is(variable, "3"));
            if (!isSynced) {
                findings.add(Finding.warning(
                                variable + " is " + variables.get(variable)
                                        + ", so the log and the tables can disagree after a crash, and every table is then copied again")
                        .with(Fact.REMEDY, set(variable, "1")));
            }
        }
    }

    private void examineGrants() {
        Grants grants = Grants.read(session);
        if (!grants.holdsGlobally("REPLICATION SLAVE")) {
            block("the account may not read the binary log", Grants.statement(session, "REPLICATION SLAVE", "*.*"));
        }
        if (grants.holdsGlobally("REPLICATION CLIENT", "BINLOG MONITOR")) {
            examineFilters();
            examineReplication();
        } else {
            block(
                    "the account may not see where the binary log ends",
                    Grants.statement(session, "REPLICATION CLIENT", "*.*"));
        }
    }

    /** The server filters DDL by the session's database, whichever table it changes. */
    private void examineFilters() {
        if (LogStatus.read(session).filter(LogStatus::isFiltered).isPresent()) {
            block(
                    "binlog_do_db or binlog_ignore_db is set, so the log lacks a TRUNCATE or an ALTER TABLE of any table"
                            + " from a session on a database that is left out",
                    "Start the server without --binlog-do-db and --binlog-ignore-db.");
        }
    }

    private void examineReplication() {
        boolean isLogged = is("log_slave_updates", "ON") && is("log_replica_updates", "ON");
        if (!isLogged && (ReplicaState.isRunning(session) || !is("wsrep_on", "OFF"))) {
            block(
                    "the server's log lacks the changes that it replicates",
                    "Start the server with --log-slave-updates.");
        }
        if (ReplicaState.isFiltered(session)) {
            findings.add(
                    Finding.warning(
                            "the server has replication filters, so its tables, and the views with them, can lack changes of its primary's"));
        }
    }

    private void require(String variable, String value, String otherwise) {
        if (!is(variable, value)) {
            block(variable + " is " + variables.get(variable) + ", so " + otherwise, set(variable, "'" + value + "'"));
        }
    }

    /** A variable that the server does not have cannot be wrong. */
    private boolean is(String variable, String value) {
        return variables.getOrDefault(variable, value).equals(value);
    }

    private String set(String variable, String value) {
        return (session.product() == ServerProduct.MYSQL ? "SET PERSIST " : "SET GLOBAL ") + variable + " = " + value
                + ";";
    }

    private void block(String problem, String remedy) {
        findings.add(Finding.blocking(ErrorCode.SOURCE_SETUP, problem).with(Fact.REMEDY, remedy));
    }
}
