package dev.lockstep.debezium.mysql.internal.server;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.mysql.Words;
import dev.lockstep.format.internal.type.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the server and the account must offer. */
public final class ServerRequirements {
    private static final long SHORTEST_SAFE_EXPIRY_SECONDS = Duration.ofDays(1).toSeconds();

    private final Session session;
    private final Map<String, String> variables;
    private final List<Finding> findings = new ArrayList<>();

    private ServerRequirements(Session session) {
        this.session = session;
        variables = session.pairs("SHOW GLOBAL VARIABLES");
    }

    public static List<Finding> examine(Session session) {
        ServerRequirements server = new ServerRequirements(session);
        server.examineVersion();
        server.examineLog();
        server.examineReplication();
        server.examineGrants();
        return server.findings.stream()
                .map(finding -> finding.with(Fact.SOURCE, session.address()))
                .toList();
    }

    public static void check(Session session) {
        Finding.requireNoneBlocks(examine(session));
    }

    static boolean isAtLeast(Session session, int major, int minor) {
        int[] version = Stream.of(session.text("SELECT version()").split("\\D+", -1))
                .limit(2)
                .mapToInt(Integer::parseInt)
                .toArray();
        return Arrays.compare(version, new int[] {major, minor}) >= 0;
    }

    /** MySQL logs the rows that foreign keys change from 9.6 on, unless it is told to leave that work to InnoDB. */
    public static boolean logsCascades(Session session) {
        return session.pairs("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'")
                .containsValue("OFF");
    }

    public static boolean ignoresCaseOfNames(Session session) {
        return !session.text("SELECT @@lower_case_table_names").equals("0");
    }

    /** The statement that gives this session's account a privilege. */
    public static String grant(Session session, String privilege, String on) {
        String account = session.text("SELECT current_user()");
        int at = account.lastIndexOf('@');
        return "GRANT " + privilege + " ON " + on + " TO " + Words.quote(account.substring(0, at)) + "@"
                + Words.quote(account.substring(at + 1)) + ";";
    }

    private void examineVersion() {
        if (!(session.product() == Product.MYSQL ? isAtLeast(session, 8, 0) : isAtLeast(session, 10, 5))) {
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
                            + " s, and a store that is stopped for longer must start over")
                    .with(Fact.REMEDY, set("binlog_expire_logs_seconds", "604800")));
        }
    }

    private void examineReplication() {
        if (is("log_slave_updates", "ON") && is("log_replica_updates", "ON")) {
            return;
        }
        if (session.product() == Product.MYSQL) {
            findings.add(Finding.warning("if the server is a replica, its log lacks the changes that it replicates")
                    .with(Fact.REMEDY, "Start the server with --log-replica-updates."));
        } else if (session.pairs("SHOW GLOBAL STATUS LIKE 'Slaves_running'").values().stream()
                        .anyMatch(count -> !count.equals("0"))
                || !is("wsrep_on", "OFF")) {
            block(
                    "the server's log lacks the changes that it replicates",
                    "Start the server with --log-slave-updates.");
        }
    }

    private void examineGrants() {
        String granted = session.query("SHOW GRANTS", row -> row.getString(1)).stream()
                .filter(line -> line.contains(" ON *.* TO "))
                .collect(joining());
        requireGrant(granted, "read the binary log", "REPLICATION SLAVE");
        requireGrant(granted, "see where the binary log ends", "REPLICATION CLIENT", "BINLOG MONITOR");
        if (session.product() == Product.MYSQL) {
            requireGrant(granted, "place a snapshot in the binary log", "RELOAD", "FLUSH_TABLES");
        }
    }

    private void requireGrant(String granted, String purpose, String... anyOf) {
        if (!granted.contains("ALL PRIVILEGES")
                && Stream.of(anyOf)
                        .noneMatch(name -> Pattern.compile("[ ,]" + name + "(,| ON )")
                                .matcher(granted)
                                .find())) {
            block("the account may not " + purpose, grant(session, anyOf[0], "*.*"));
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
        return (session.product() == Product.MYSQL ? "SET PERSIST " : "SET GLOBAL ") + variable + " = " + value + ";";
    }

    private void block(String problem, String remedy) {
        findings.add(Finding.blocking(ErrorCode.SOURCE_SETUP, problem).with(Fact.REMEDY, remedy));
    }
}
