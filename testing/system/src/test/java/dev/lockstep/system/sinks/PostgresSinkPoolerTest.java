package dev.lockstep.system.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPgBouncer;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sink shares a pooler's one server session with the application. */
class PostgresSinkPoolerTest {
    private static final String SET_IN_SESSION = "SELECT name FROM pg_settings WHERE source = 'session' ORDER BY 1";

    @Test
    void itHasItsSettingsAndLeavesNoneBehind(@TempDir Path folder) throws IOException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute("CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1)");
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW ids AS SELECT id FROM notes");

        try (ScratchPgBouncer pooler = new ScratchPgBouncer(
                database,
                "pool_mode = transaction",
                "default_pool_size = 1",
                "ignore_startup_parameters = extra_float_digits")) {
            ScratchDatabase pooled = pooler.database();
            List<String> before = pooled.column(SET_IN_SESSION);
            cli.catchUp(database.url(), "--sink", pooled.url());
            database.execute("""
                    ALTER TABLE lockstep.ids ADD CHECK (current_setting('lock_timeout') = '5s') NOT VALID;
                    INSERT INTO notes VALUES (2); DELETE FROM notes WHERE id = 1""");
            cli.catchUp(database.url(), "--sink", pooled.url());

            assertThat(pooled.column("TABLE lockstep.ids")).containsExactly("2");
            assertThat(pooled.column(SET_IN_SESSION)).isEqualTo(before);
            assertThat(pooled.column("SELECT statement FROM pg_prepared_statements"))
                    .isEmpty();
        }
    }
}
