package dev.lockstep.system.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import dev.lockstep.testing.Tpch;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TpchTest {
    private static final int TRANSACTIONS = 48;
    private static final int SAMPLE_EVERY = 6;

    @Test
    void allQueriesEqualPostgresqlUnderChangesToAllTables(@TempDir Path folder) throws IOException, SQLException {
        Map<String, String> queries = new LinkedHashMap<>();
        StringBuilder flow = new StringBuilder();
        for (int number = 1; number <= Tpch.QUERIES; number++) {
            queries.put("q" + number, Tpch.query(number));
            flow.append("CREATE MATERIALIZED VIEW q%d AS %s;\n".formatted(number, Tpch.query(number)));
        }
        Cli cli = new Cli(folder).withFlow(flow.toString());
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        Map<String, Map<Integer, List<Map<String, Object>>>> expected = new LinkedHashMap<>();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            Tpch.load(connection);
            cli.catchUp(database.url());
            for (int revision = 0; revision <= TRANSACTIONS; revision++) {
                if (revision > 0) {
                    statement.execute("BEGIN; " + Tpch.transaction(revision) + "; COMMIT");
                }
                for (String view : revision % SAMPLE_EVERY == 0 ? queries.keySet() : Set.<String>of()) {
                    expected.computeIfAbsent(view, unused -> new TreeMap<>())
                            .put(revision, Json.answer(connection, queries.get(view)));
                }
            }
        }
        cli.catchUp(database.url());

        expected.forEach((view, answers) -> {
            assertThat(Set.copyOf(answers.values()))
                    .as("the answers to %s", view)
                    .hasSizeGreaterThan(1);
            answers.forEach(
                    (revision, rows) -> assertThat(Json.bag(cli.jsonLines("show", view, "--revision", revision)))
                            .as("%s at revision %d", view, revision)
                            .isEqualTo(Json.bag(rows)));
        });
        cli.call("detach", "--source", database.url()).succeeded();
    }
}
