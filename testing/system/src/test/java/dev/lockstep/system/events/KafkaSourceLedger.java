package dev.lockstep.system.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.cli.Revision;
import dev.lockstep.testing.Pgbench;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/**
 * A database with pgbench clients, whose transactions overlap. Each moves an amount into an account and notes its xid
 * in a table without a key. Some also change the account's key, and all write to a table that the flow leaves out.
 */
final class KafkaSourceLedger implements AutoCloseable {
    /** The pause is inside the transaction, so that others start and commit meanwhile. */
    private static final String POSTING = """
            \\set amount random(0, 99)
            \\set sign 2 * random(0, 1) - 1
            \\set number random(1, 5)
            \\set pause random(0, 60)
            BEGIN;
            INSERT INTO entries VALUES (txid_current(), :amount);
            \\sleep :pause ms
            UPDATE accounts SET balance = balance + :amount, id = id * :sign WHERE number = :number;
            INSERT INTO unread DEFAULT VALUES;
            COMMIT;
            """;

    private static final String BOOKS = """
            SELECT e.entries, a.accounts, a.total - coalesce(e.total, 0) AS gap
            FROM (SELECT count(*) AS entries, sum(amount) AS total FROM entries) e
            CROSS JOIN (SELECT count(*) AS accounts, sum(balance) AS total FROM accounts) a""";
    static final String FLOW = """
            CREATE TABLE accounts (id int PRIMARY KEY, number int NOT NULL, balance int NOT NULL);
            CREATE TABLE entries (xid bigint, amount int);
            CREATE MATERIALIZED VIEW balances AS SELECT * FROM accounts;
            CREATE MATERIALIZED VIEW posted AS SELECT xid FROM entries;
            CREATE MATERIALIZED VIEW books AS %s;
            """.formatted(BOOKS);

    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();
    private final int accounts;
    private Optional<Pgbench> writers = Optional.empty();

    KafkaSourceLedger(int accounts) {
        this.accounts = accounts;
        database.execute("""
                CREATE TABLE accounts (id int PRIMARY KEY, number int NOT NULL, balance int NOT NULL);
                INSERT INTO accounts SELECT n, n, 0 FROM generate_series(1, %d) n;
                CREATE TABLE entries (xid bigint, amount int);
                CREATE TABLE unread (id serial PRIMARY KEY);
                INSERT INTO unread DEFAULT VALUES;
                """.formatted(accounts));
    }

    ScratchDatabase database() {
        return database;
    }

    /** Debezium's settings for this database. */
    Properties connector() {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "name",
                database.name(),
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "database.hostname",
                "127.0.0.1",
                "database.port",
                Integer.toString(database.port()),
                "database.user",
                "postgres",
                "database.dbname",
                database.name(),
                "plugin.name",
                "pgoutput",
                "slot.name",
                database.name(),
                "topic.prefix",
                database.name(),
                "provide.transaction.metadata",
                "true"));
        properties.put("poll.interval.ms", "20");
        properties.put("skipped.operations", "none");
        return properties;
    }

    void startPosting() {
        writers = Optional.of(Pgbench.script(database, 3, 80, POSTING));
    }

    void stopPosting() {
        writers.ifPresent(Pgbench::close);
        writers = Optional.empty();
    }

    /** One transaction that changes every account. */
    void payInterest() {
        database.execute(
                "UPDATE accounts SET balance = balance + 1 WHERE number > 5; INSERT INTO entries VALUES (txid_current(), %d)"
                        .formatted(accounts - 5));
    }

    int transactions() {
        return database.column("SELECT xid FROM entries").size();
    }

    void assertOneBalancedRevisionEach(Cli cli) throws SQLException {
        List<Revision> books = cli.revisions("books");
        assertThat(books.stream().skip(1).map(revision -> revision.commit().get("transaction")))
                .containsExactlyInAnyOrderElementsOf(database.column("SELECT xid FROM entries"));
        for (int number = 0; number < books.size(); number++) {
            assertThat(books.get(number).side("after"))
                    .containsExactly(Map.of("entries", number, "accounts", accounts, "gap", 0));
        }
        assertThat(cli.revisions("posted").stream().skip(1))
                .allSatisfy(revision -> assertThat(revision.side("after"))
                        .containsExactly(Map.of("xid", Integer.valueOf((String)
                                revision.commit().get("transaction")))));
        try (Connection connection = database.connect()) {
            assertThat(cli.jsonLines("show", "balances"))
                    .isEqualTo(Json.answer(connection, "SELECT * FROM accounts ORDER BY id"));
        }
    }

    @Override
    public void close() {
        stopPosting();
        String slots = "FROM pg_replication_slots WHERE database = current_database()";
        Cli.patiently()
                .until(() ->
                        database.column("SELECT 1 " + slots + " AND active").isEmpty());
        database.execute("SELECT pg_drop_replication_slot(slot_name) " + slots);
    }
}
