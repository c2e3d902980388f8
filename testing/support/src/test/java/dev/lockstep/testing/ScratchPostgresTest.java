package dev.lockstep.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScratchPostgresTest {
    @Test
    void aPrivateServerTakesSettingsSurvivesACrashAndLeavesNothing() {
        Path data;
        try (ScratchPostgres server = ScratchPostgres.start(Map.of("max_replication_slots", "3"))) {
            data = server.dataFolder();
            ScratchDatabase database = server.createDatabase();
            database.execute("CREATE TABLE notes (body text); INSERT INTO notes VALUES ('a'), ('B')");
            server.crashAndRestart();

            assertThat(database.column("SELECT body FROM notes ORDER BY body")).containsExactly("B", "a");
            assertThat(database.column("SHOW wal_level")).containsExactly("logical");
            assertThat(database.column("SHOW max_replication_slots")).containsExactly("3");
        }
        assertThat(data).doesNotExist();
    }

    @Test
    void findsTheClientPrograms() {
        assertThat(ScratchPostgres.program("pgbench")).isExecutable();
    }
}
