package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A running engine tells {@code status} how its source stands. */
class StatusTest {
    @TempDir
    Path folder;

    private static Map<?, ?> sourceOf(Cli cli) {
        return cli.status("v").get("sources") instanceof Map<?, ?> sources
                        && sources.get("default") instanceof Map<?, ?> source
                ? source
                : Map.of();
    }

    @Test
    void aSourceShowsAsUpThenAsDownAndNotAtAllWithoutAnEngine() throws IOException {
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT id FROM t");
        ScratchPostgres server = ScratchPostgres.start(Map.of());
        ScratchDatabase shop = server.createDatabase();
        shop.execute("CREATE TABLE t (id int PRIMARY KEY)");
        try (server;
                Cli.Background unused = cli.follow(shop.url())) {
            Cli.patiently()
                    .until(() -> Boolean.TRUE.equals(sourceOf(cli).get("up"))
                            && sourceOf(cli).containsKey("backlog_bytes"));
            assertThat(cli.call("status").out())
                    .containsPattern("source default is up, last contact \\d+ s ago, backlog \\d+ bytes");

            server.close();
            Cli.patiently().until(() -> Boolean.FALSE.equals(sourceOf(cli).get("up")));
            assertThat(sourceOf(cli).get("last_contact")).isNotNull();
            assertThat(cli.call("status").out()).contains("source default is down");
        }
        assertThat(cli.status("v")).doesNotContainKey("sources");
    }
}
