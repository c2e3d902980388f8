package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShownOrderTest {
    private static final String ROWS = """
            CREATE TABLE laps (id int PRIMARY KEY, driver text, seconds numeric);
            INSERT INTO laps VALUES (1, 'b', 9.5), (2, 'a', NULL), (3, 'c', 10), (4, 'a', 9.5), (5, NULL, 7), (6, 'a', 9.5);
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM laps ORDER BY seconds DESC, driver NULLS FIRST, id",
                "SELECT driver, seconds FROM laps ORDER BY 2, 1 DESC",
                "SELECT id, seconds FROM laps ORDER BY seconds - id * 2, id LIMIT 4",
                "WITH l AS (TABLE laps) SELECT driver FROM l UNION SELECT 'bb' ORDER BY driver DESC",
                "SELECT driver, count(*) AS n FROM laps GROUP BY 1 ORDER BY count(*) DESC, driver"
            })
    void showGivesTheRowsInPostgresqlsOrder(String query) throws IOException, SQLException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        Cli cli = viewOf(query, database);
        try (Connection connection = database.connect()) {
            assertThat(cli.jsonLines("show", "v")).isEqualTo(Json.answer(connection, query));
        }
        assertThat(cli.call("show", "v").err()).isEmpty();
    }

    @Test
    void aSortKeyThatTheViewLacksIsReported() throws IOException {
        Cli cli = viewOf(
                "SELECT id FROM laps ORDER BY seconds", ScratchPostgres.shared().createDatabase());
        assertThat(cli.call("show", "v").succeeded().err()).contains("ORDER BY", "not among its columns");
    }

    @Test
    void aMisspeltTableGetsASuggestionFromTheDatabase() throws IOException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute(ROWS);
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT id FROM lpas");
        assertThat(cli.call("run", cli.flow(), "--source", database.url())
                        .failedWith(ErrorCode.SQL_UNKNOWN_NAME)
                        .err())
                .contains("did you mean \"laps\"?", "^");
    }

    private Cli viewOf(String query, ScratchDatabase database) throws IOException {
        database.execute(ROWS);
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS " + query);
        cli.catchUp(database.url());
        cli.call("detach", "--source", database.url()).succeeded();
        return cli;
    }
}
