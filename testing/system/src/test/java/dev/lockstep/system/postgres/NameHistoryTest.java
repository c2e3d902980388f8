package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The names that columns and tables had during a stop mislead no view, and fail one only if they leave a doubt. */
class NameHistoryTest {
    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();

    @Test
    void aViewFollowsOnlyWhatHadItsNameAfterItsOwnColumn(@TempDir Path folder) throws IOException, SQLException {
        StringBuilder flow = new StringBuilder();
        for (String table : List.of("earlier", "aborted", "undecided", "unsure", "lost")) {
            database.execute(
                    "CREATE TABLE %1$s (id int PRIMARY KEY, n int); INSERT INTO %1$s VALUES (1, 1)".formatted(table));
            flow.append("CREATE MATERIALIZED VIEW of_%1$s AS SELECT n FROM %1$s;\n".formatted(table));
        }
        Cli cli = new Cli(folder).withFlow(flow.toString());
        cli.catchUp(database.url());
        database.execute(
                "ALTER TABLE earlier ADD next int DEFAULT 2; ALTER TABLE earlier RENAME n TO old; ALTER TABLE earlier RENAME next TO n");
        cli.catchUp(database.url());

        Stream.of(
                        // The swap that was seen still shows: old has had the name n, and n the name next.
                        "ALTER TABLE earlier RENAME n TO m; ALTER TABLE earlier ADD next int DEFAULT 3; UPDATE earlier SET old = 4",
                        "ALTER TABLE aborted ADD next int DEFAULT 2",
                        "BEGIN; ALTER TABLE aborted RENAME n TO old; ALTER TABLE aborted RENAME next TO n; ROLLBACK",
                        "ALTER TABLE aborted RENAME n TO m; UPDATE aborted SET m = 5",
                        "ALTER TABLE undecided ADD next int DEFAULT 2",
                        "ALTER TABLE undecided RENAME n TO m; UPDATE undecided SET m = 6",
                        // Nothing tells which of the two was called m first.
                        "ALTER TABLE unsure RENAME n TO m; ALTER TABLE unsure RENAME m TO old",
                        "ALTER TABLE unsure ADD m int; ALTER TABLE unsure RENAME m TO k",
                        "ALTER TABLE lost RENAME TO t; ALTER TABLE t RENAME TO old",
                        "CREATE TABLE t (LIKE old INCLUDING ALL); ALTER TABLE t RENAME TO u")
                .forEach(database::execute);
        try (Connection open = database.connect();
                Statement migration = open.createStatement()) {
            // It is rolled back only after the engine has met it.
            migration.execute("BEGIN; ALTER TABLE undecided RENAME next TO n");
            CompletableFuture<Cli.Result> run = CompletableFuture.supplyAsync(
                    () -> cli.call("run", cli.flow(), "--source", database.url(), "--until-idle"));
            Cli.patiently()
                    .until(() -> "repairing".equals(cli.status("of_unsure").get("state")));
            migration.execute("ROLLBACK");
            run.join().failedWith(ErrorCode.SCHEMA_CHANGED);
        }

        for (String table : List.of("earlier", "aborted", "undecided")) {
            assertThat(cli.jsonLines("show", "of_" + table))
                    .containsExactly(Map.of(
                            "n",
                            Integer.valueOf(
                                    database.column("SELECT m FROM " + table).get(0))));
            assertThat(cli.revisions("of_" + table))
                    .last()
                    .matches(last -> !last.commit().containsKey("repair"));
        }
        assertThat(cli.status("of_unsure").toString())
                .contains("failed", "other columns of public.unsure have had the names of n");
        assertThat(cli.status("of_lost").toString()).contains("failed", "other tables have had its names");
        cli.call("detach", "--source", database.url()).succeeded();
    }
}
