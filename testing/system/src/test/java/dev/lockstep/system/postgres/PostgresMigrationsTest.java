package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.cli.Revision;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.testing.CaseScript;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the scripts in {@code migrations/} side by side, in one database and one flow, so their tables need distinct names. Every
 * revision of every view must be an answer that PostgreSQL gave, with no command from an operator.
 *
 * <p>A script that says {@value #LOSES_NOTHING} must get a revision for every transaction. A transaction that says {@value
 * #WAITS} leaves its view in repair until the next one.
 */
class PostgresMigrationsTest {
    private static final Path SCRIPTS = Path.of("src/test/resources/migrations");
    private static final String LOSES_NOTHING = "-- loses: nothing";
    private static final String WAITS = "-- the view waits";

    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();
    private final List<Migration> migrations = new ArrayList<>();
    private final List<State> history = new ArrayList<>();
    private Cli cli;

    private record Migration(String view, CaseScript script, boolean losesNothing, Queue<String> remaining) {}

    /** @param answers by view. One whose query has no meaning at the time is missing. */
    private record State(String transaction, Map<String, Map<Map<String, Object>, Long>> answers) {}

    @BeforeEach
    void createTables(@TempDir Path folder) throws IOException, SQLException {
        StringBuilder flow = new StringBuilder("CREATE MATERIALIZED VIEW steps_taken AS SELECT count(*) FROM steps;\n");
        database.execute("CREATE TABLE steps (id serial PRIMARY KEY)");
        Map<String, Map<Map<String, Object>, Long>> answers = new HashMap<>();
        for (Path file : Disk.list(SCRIPTS)) {
            String text = Files.readString(file);
            CaseScript script = CaseScript.parse(text);
            String view = "v_" + file.getFileName().toString().replace(".sql", "");
            migrations.add(
                    new Migration(view, script, text.contains(LOSES_NOTHING), new ArrayDeque<>(script.transactions())));
            flow.append(script.view().replace("VIEW v AS", "VIEW " + view + " AS"));
            database.execute(script.setup());
            try (Connection connection = database.connect()) {
                answers.put(view, Json.bag(Json.answer(connection, script.query())));
            }
        }
        history.add(new State("", answers));
        cli = new Cli(folder).withFlow(flow.toString());
    }

    @AfterEach
    void detach() {
        cli.call("detach", "--source", database.url()).succeeded();
    }

    @Test
    void besideARunningEngine() throws SQLException {
        try (Cli.Background engine = cli.follow(database.url())) {
            cli.awaitRevision("steps_taken", 0);
            while (hasSteps()) {
                for (Migration migration : migrations) {
                    while (takeStep(migration).contains(WAITS)) {
                        Cli.patiently()
                                .until(() -> "repairing"
                                        .equals(cli.status(migration.view).get("state")));
                    }
                }
                Cli.patiently()
                        .untilAsserted(() -> assertThat(cli.jsonLines("show", "steps_taken"))
                                .containsExactly(Map.of("count", history.size() - 1)));
                Cli.patiently()
                        .until(() ->
                                !cli.call("status", "--format", "json").out().contains("\"repairing\""));
            }
            engine.stop().succeeded();
        }
        assertNeverWrong();
    }

    @Test
    void duringAStop() throws SQLException {
        cli.catchUp(database.url());
        takeAllSteps();
        assertNeverWrong();
        cli.call("verify", "--source", database.url()).succeeded();
    }

    @Test
    void duringAStopWithTheEventTriggerThatDoctorPrints() throws SQLException {
        String report = doctor();
        database.execute(report.substring(report.indexOf("-- Optional"), report.lastIndexOf(';')));
        Cli.patiently().until(() -> !doctor().contains("EVENT TRIGGER"));
        // No event trigger fires for a statement that writes to the catalog itself.
        migrations.removeIf(migration -> migration.view.equals("v_swap_files"));
        cli.catchUp(database.url());
        takeStep(migrations.get(0), "SELECT");
        takeAllSteps();

        assertNeverWrong();
        assertThat(migrations)
                .allSatisfy(migration -> assertThat(transactionsOf(migration.view))
                        .as(migration.view)
                        .contains(history.get(1).transaction));
    }

    private String doctor() {
        return cli.call("doctor", cli.flow(), "--source", database.url())
                .succeeded()
                .out();
    }

    private boolean hasSteps() {
        return migrations.stream().anyMatch(migration -> !migration.remaining.isEmpty());
    }

    private void takeAllSteps() throws SQLException {
        while (hasSteps()) {
            for (Migration migration : migrations) {
                takeStep(migration);
            }
        }
    }

    private String takeStep(Migration migration) throws SQLException {
        return migration.remaining.isEmpty() ? "" : takeStep(migration, migration.remaining.remove());
    }

    /** Each transaction also writes a row, so that it is a version even if it has only DDL. */
    private String takeStep(Migration migration, String statements) throws SQLException {
        Map<String, Map<Map<String, Object>, Long>> answers = new HashMap<>(history.get(history.size() - 1).answers);
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("BEGIN; INSERT INTO steps DEFAULT VALUES;" + statements);
            Object id = Json.answer(connection, "SELECT txid_current()::text AS id")
                    .get(0)
                    .get("id");
            statement.execute("COMMIT");
            history.add(new State((String) id, answers));
            answers.remove(migration.view);
            try {
                answers.put(migration.view, Json.bag(Json.answer(connection, migration.script.query())));
            } catch (SQLException e) {
                assertThat(statements).as(e.getMessage()).contains(WAITS);
            }
        }
        return statements;
    }

    private void assertNeverWrong() {
        cli.catchUp(database.url());
        List<String> transactions =
                history.stream().skip(1).map(State::transaction).toList();
        assertThat(transactionsOf("steps_taken")).isEqualTo(transactions);
        for (Migration migration : migrations) {
            assertNeverWrong(migration.view);
            if (migration.losesNothing) {
                assertThat(transactionsOf(migration.view)).as(migration.view).isEqualTo(transactions);
            }
        }
    }

    /** A revision that names no transaction must be some answer, no earlier than that of the revision before it. */
    private void assertNeverWrong(String view) {
        List<Revision> revisions = cli.revisions(view);
        List<Map<String, Object>> rows = new ArrayList<>();
        int place = 0;
        for (Revision revision : revisions) {
            revision.applyTo(rows);
            Object transaction = revision.commit().get("transaction");
            place = IntStream.range(place, history.size())
                    .filter(index -> transaction == null || transaction.equals(history.get(index).transaction))
                    .filter(index ->
                            Json.bag(rows).equals(history.get(index).answers.get(view)))
                    .findFirst()
                    .orElseThrow(
                            () -> new AssertionError("PostgreSQL never gave " + rows + " for " + revision.commit()));
        }
        assertThat(Json.bag(rows))
                .as(view)
                .isEqualTo(history.get(history.size() - 1).answers.get(view));
        assertThat(revisions)
                .map(revision -> revision.commit().get("identity"))
                .containsOnly(cli.status(view).get("identity"));
    }

    private List<Object> transactionsOf(String view) {
        return cli.revisions(view).stream()
                .map(revision -> revision.commit().get("transaction"))
                .filter(transaction -> transaction != null)
                .toList();
    }
}
