package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/**
 * A database with concurrent writers, whose transactions overlap. Each moves an amount into an account and notes its xid
 * in a table without a key. Some also change the account's key, and all write to a table that the flow leaves out.
 */
final class KafkaSourceLedger implements AutoCloseable {
    private static final int WRITERS = 3;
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
    private final List<CompletableFuture<Void>> writers = new ArrayList<>();
    private final int accounts;
    private volatile boolean isPosting;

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
        return properties;
    }

    void startPosting() {
        isPosting = true;
        for (int seed = 0; seed < WRITERS; seed++) {
            Random random = new Random(seed);
            writers.add(CompletableFuture.runAsync(() -> post(random), task -> new Thread(task).start()));
        }
    }

    private void post(Random random) {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            while (isPosting) {
                // The pause is inside the transaction, so that others start and commit meanwhile.
                statement.execute(
                        """
                        INSERT INTO entries VALUES (txid_current(), %1$d);
                        SELECT pg_sleep(random() / 15);
                        UPDATE accounts SET balance = balance + %1$d, id = id * %2$d WHERE number = %3$d;
                        INSERT INTO unread DEFAULT VALUES;
                        """.formatted(random.nextInt(100), random.nextBoolean() ? 1 : -1, 1 + random.nextInt(5)));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    void stopPosting() {
        isPosting = false;
        writers.forEach(CompletableFuture::join);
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
