package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Pgbench;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A database in which one writer posts amounts. Each of its transactions also notes PostgreSQL's answer to every view, in
 * a table that no view reads, so that each revision has a result to equal.
 */
public final class Bank implements AutoCloseable {
    /** Each reads one table. History has no key, so a change that is applied twice stays there to be counted. */
    public static final Map<String, String> VIEWS = Map.of(
            "branch_totals", "SELECT id, balance FROM branches",
            "spread", "SELECT branch, count(*), min(balance), max(id), sum(balance) FROM accounts GROUP BY branch",
            "entries", "SELECT count(*), sum(amount) FROM history");

    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();
    private Optional<Pgbench> writer = Optional.empty();
    private int amount;

    public Bank(int accounts) {
        database.execute("""
                CREATE TABLE branches AS SELECT id, 0 AS balance FROM generate_series(0, 2) id;
                CREATE TABLE accounts AS
                SELECT id, id %% 3 AS branch, 0 AS balance, '' AS note FROM generate_series(0, %d - 1) id;
                CREATE TABLE history (amount int);
                ALTER TABLE branches ADD PRIMARY KEY (id);
                ALTER TABLE accounts ADD PRIMARY KEY (id);
                ALTER TABLE history REPLICA IDENTITY FULL;
                CREATE TABLE answers (xid bigint, view text, answer jsonb);
                """.formatted(accounts) + noteAnswers());
    }

    public ScratchDatabase database() {
        return database;
    }

    public String url() {
        return database.url();
    }

    public static String flowOf(String... views) {
        return Stream.of(views)
                .map(view -> "CREATE MATERIALIZED VIEW %s AS %s;\n".formatted(view, VIEWS.get(view)))
                .collect(Collectors.joining());
    }

    private static String noteAnswers() {
        return VIEWS.entrySet().stream()
                .map(view -> "INSERT INTO answers SELECT txid_current(), '%s', to_jsonb(result) FROM (%s) result;"
                        .formatted(view.getKey(), view.getValue()))
                .collect(Collectors.joining());
    }

    private static String posting(String amount) {
        return """
                UPDATE accounts SET balance = balance + %1$s WHERE id = %1$s %% 10;
                UPDATE branches SET balance = balance + %1$s WHERE id = %1$s %% 3;
                INSERT INTO history VALUES (%1$s);
                """.formatted(amount) + noteAnswers();
    }

    public void post(int transactions) {
        for (int posted = 0; posted < transactions; posted++) {
            database.execute(posting(Integer.toString(++amount)));
        }
    }

    public void startPosting() {
        String script = "\\set amount random(1, 1000)\nBEGIN;" + posting(":amount") + "COMMIT;";
        writer = Optional.of(Pgbench.script(database, 1, 200, script));
    }

    public void stopPosting() {
        writer.ifPresent(Pgbench::close);
        writer = Optional.empty();
    }

    /** From its basis to the last transaction, the view has each one once, in order, with PostgreSQL's rows. */
    public void assertEveryRevisionIsRight(Cli cli, String view) {
        Map<String, List<Map<String, Object>>> answers = answersTo(view);
        List<String> posted = List.copyOf(answers.keySet());
        List<Revision> revisions = cli.revisions(view);
        long sinceBasis = revisions.stream()
                .skip(1)
                .filter(revision -> revision.commit().get("transaction") != null)
                .count();
        int place = posted.size() - 1 - (int) sinceBasis;
        List<Map<String, Object>> rows = new ArrayList<>();
        for (int number = 0; number < revisions.size(); number++) {
            Object transaction = revisions.get(number).commit().get("transaction");
            if (transaction != null) {
                place += number == 0 ? 0 : 1;
                assertThat(transaction)
                        .as("transaction of %s at %d", view, number)
                        .isEqualTo(posted.get(place));
            }
            revisions.get(number).applyTo(rows);
            assertThat(rows)
                    .as("%s at %d", view, number)
                    .containsExactlyInAnyOrderElementsOf(answers.get(posted.get(place)));
        }
    }

    private Map<String, List<Map<String, Object>>> answersTo(String view) {
        Map<String, List<Map<String, Object>>> answers = new LinkedHashMap<>();
        for (String line : database.column(
                "SELECT xid || ' ' || answer FROM answers WHERE view = '%s' ORDER BY xid".formatted(view))) {
            String[] parts = line.split(" ", 2);
            answers.computeIfAbsent(parts[0], unused -> new ArrayList<>()).add(Json.object(parts[1]));
        }
        return answers;
    }

    /** What PostgreSQL returns for a query now. */
    public List<Map<String, Object>> answer(String query) throws SQLException {
        try (Connection connection = database.connect()) {
            return Json.answer(connection, query);
        }
    }

    /** Drops the slots, once the server has noticed that their readers are gone. */
    public void dropSlots() {
        String slots = "FROM pg_replication_slots WHERE database = current_database()";
        Cli.patiently()
                .until(() ->
                        database.column("SELECT 1 " + slots + " AND active").isEmpty());
        database.execute("SELECT pg_drop_replication_slot(slot_name) " + slots);
    }

    @Override
    public void close() {
        stopPosting();
        dropSlots();
    }
}
