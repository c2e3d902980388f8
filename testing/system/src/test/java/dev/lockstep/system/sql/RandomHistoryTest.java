package dev.lockstep.system.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.cli.Revision;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import dev.lockstep.testing.RandomStatements;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs random transactions through a live PostgreSQL and all views of {@code random/views.sql}, and compares every
 * revision with PostgreSQL's own answer, down to the scale of each number. {@code -Dseeds=N} tries more histories.
 */
class RandomHistoryTest {
    private static final Path SCRIPTS = Path.of("src/test/resources/random");
    private static final int TRANSACTIONS = 90;

    /** What PostgreSQL answers for each view after a transaction. */
    private record State(String transaction, Map<String, List<Map<String, Object>>> answers) {}

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 3));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyRevisionOfEveryViewEqualsPostgresql(long seed, @TempDir Path folder) throws IOException, SQLException {
        String flow = Files.readString(SCRIPTS.resolve("views.sql"));
        List<String> views = Flow.parse(flow, "views.sql").views().stream()
                .map(ViewStatement::name)
                .toList();
        Cli cli = new Cli(folder).withFlow(flow);
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute(Files.readString(SCRIPTS.resolve("schema.sql")) + flow.replace("MATERIALIZED ", ""));
        RandomStatements statements = new RandomStatements(new Random(seed));

        List<State> history = new ArrayList<>();
        try (Connection connection = database.connect()) {
            connection.setAutoCommit(false);
            for (int number = 0; number <= TRANSACTIONS; number++) {
                history.add(transact(
                        connection,
                        statements,
                        number == 0 ? 25 : 1 + statements.random().nextInt(5),
                        views));
                if (number % (TRANSACTIONS / 3) == 0) {
                    cli.catchUp(database.url(), "--memory", seed % 2 == 0 ? "1m" : "64m");
                }
            }
        }

        views.forEach(view -> check(cli, view, history));
        cli.call("detach", "--source", database.url()).succeeded();
    }

    private static State transact(Connection connection, RandomStatements statements, int count, List<String> views)
            throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (int i = 0; i < count; i++) {
                statement.execute(statements.next());
            }
            statement.execute("UPDATE clock SET ticks = ticks + 1");
        }
        Map<String, List<Map<String, Object>>> answers = new HashMap<>();
        for (String view : views) {
            answers.put(view, Json.answer(connection, "SELECT * FROM " + view));
        }
        String id = (String) Json.answer(connection, "SELECT txid_current()::text AS id")
                .get(0)
                .get("id");
        connection.commit();
        return new State(id, answers);
    }

    private static void check(Cli cli, String view, List<State> history) {
        Schema schema = new RevisionStore(cli.store()).view(view).descriptor().schema();
        UnaryOperator<List<Map<String, Object>>> compared =
                view.endsWith("_by_value") ? Json::byValue : UnaryOperator.identity();
        List<Revision> revisions = cli.revisions(view);
        assertThat(revisions).as(view).hasSameSizeAs(history);
        List<Map<String, Object>> rows = new ArrayList<>();
        Map<Object, Object> digests = new HashMap<>();
        for (int number = 0; number < revisions.size(); number++) {
            Revision revision = revisions.get(number);
            revision.applyTo(rows);
            assertThat(Json.bag(compared.apply(rows)))
                    .as("%s at revision %d", view, number)
                    .isEqualTo(Json.bag(
                            compared.apply(history.get(number).answers().get(view))));
            assertThat(revision.commit().get("transaction"))
                    .isEqualTo(number == 0 ? null : history.get(number).transaction());
            if (schema.key().isPresent()) {
                List<String> key =
                        schema.key().get().stream().map(schema.names()::get).toList();
                revision.assertPairedOn(key);
                assertThat(Json.byValue(rows).stream()
                                .map(row -> key.stream().map(row::get).toList()))
                        .as("keys of %s", view)
                        .doesNotHaveDuplicates();
            }
            assertThat(digests.computeIfAbsent(revision.commit().get("digest"), unused -> Json.bag(rows)))
                    .isEqualTo(Json.bag(rows));
        }
        assertThat(Json.bag(cli.jsonLines("show", view))).as(view).isEqualTo(Json.bag(rows));
    }
}
