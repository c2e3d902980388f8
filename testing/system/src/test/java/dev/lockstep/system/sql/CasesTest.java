package dev.lockstep.system.sql;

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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each script in {@code cases/} against a live PostgreSQL, which gives the answer after every transaction. */
class CasesTest {
    private static final Path CASES = Path.of("src/test/resources/cases");
    private static final String WROTE_WHAT_THE_VIEW_READS = """
            SELECT txid_current()::text AS id, coalesce(sum(n_tup_ins + n_tup_upd + n_tup_del) > 0, false) AS wrote
            FROM pg_stat_xact_user_tables WHERE relid IN (
                SELECT refobjid FROM pg_depend JOIN pg_rewrite r ON r.oid = objid WHERE ev_class = 'probe'::regclass)
            """;

    /** The driver hides it. */
    private static final String TAKE_THE_DATABASES_ZONE = """
        SELECT set_config('timezone', split_part(setting, '=', 2), false)
        FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase, unnest(setconfig) setting
        WHERE datname = current_database() AND setting ILIKE 'timezone=%'""";

    private record Transaction(String id, boolean wrote, List<Map<String, Object>> answer) {}

    static Stream<String> cases() {
        return Disk.list(CASES).stream().map(file -> file.getFileName().toString());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void everyRevisionEqualsPostgresql(String name, @TempDir Path folder) throws IOException, SQLException {
        CaseScript script = CaseScript.parse(Files.readString(CASES.resolve(name)));
        Cli cli = new Cli(folder).withFlow(script.view());
        ScratchDatabase database = ScratchPostgres.shared().createDatabase(script.databaseOptions());
        database.execute(script.setup());
        List<Transaction> history = new ArrayList<>(List.of(transact(database, script, "SELECT")));
        Cli.Result run = cli.call("run", cli.flow(), "--source", database.url(), "--until-idle");
        if (run.status() == 0) {
            for (String statements : script.transactions()) {
                history.add(transact(database, script, statements));
            }
            run = cli.call("run", cli.flow(), "--source", database.url(), "--until-idle");
        }

        if (script.mayRefuse().isPresent() && run.status() != 0) {
            assertThat(run.status()).isIn(2, 3);
            assertThat(run.err()).contains(script.mayRefuse().get());
        } else {
            run.succeeded();
            check(cli, script, history);
        }
        cli.call("detach", "--source", database.url()).succeeded();
    }

    /** The counters of written rows can carry over within a connection, so each transaction gets a new one. */
    private static Transaction transact(ScratchDatabase database, CaseScript script, String statements)
            throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(TAKE_THE_DATABASES_ZONE);
            connection.setAutoCommit(false);
            statement.execute(statements);
            statement.execute("CREATE TEMP VIEW probe AS " + script.query());
            Map<String, Object> report =
                    Json.answer(connection, WROTE_WHAT_THE_VIEW_READS).get(0);
            connection.commit();
            return new Transaction(
                    (String) report.get("id"), (Boolean) report.get("wrote"), Json.answer(connection, script.query()));
        }
    }

    private static void check(Cli cli, CaseScript script, List<Transaction> history) {
        List<Revision> revisions = cli.revisions("v");
        List<Map<String, Object>> rows = new ArrayList<>();
        int applied = 0;
        for (Transaction transaction : history) {
            if (applied == 0
                    || (applied < revisions.size()
                            && transaction
                                    .id()
                                    .equals(revisions.get(applied).commit().get("transaction")))) {
                revisions.get(applied).applyTo(rows);
                script.key().ifPresent(revisions.get(applied)::assertPairedOn);
                assertThat(Json.bag(cli.jsonLines("show", "v", "--revision", applied++)))
                        .isEqualTo(Json.bag(rows));
            } else {
                assertThat(transaction.wrote())
                        .as("transaction %s has no revision", transaction.id())
                        .isFalse();
            }
            assertThat(Json.bag(Json.byValue(rows)))
                    .as("after transaction %s", transaction.id())
                    .isEqualTo(Json.bag(Json.byValue(transaction.answer())));
        }
        assertThat(revisions).hasSize(applied);
    }
}
