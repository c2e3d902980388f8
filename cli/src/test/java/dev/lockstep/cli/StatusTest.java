package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A running engine tells {@code status} how its sources and sinks stand. */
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

    @Test
    void aSinkThatIsDownShowsWithItsProblem() throws IOException {
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT id FROM t");
        ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
        shop.execute("CREATE TABLE t (id int PRIMARY KEY)");
        ScratchPostgres destination = ScratchPostgres.start(Map.of());
        try (destination;
                Cli.Background unused = cli.follow(
                        shop.url(), "--sink", destination.createDatabase().url())) {
            Cli.patiently().until(() -> Boolean.TRUE.equals(sinkOf(cli).get("up")));
            assertThat(cli.call("status").out())
                    .containsPattern("sink postgres://\\S+ is up, last contact \\d+ s ago\n");

            destination.close();
            shop.execute("INSERT INTO t VALUES (1)");

            Cli.patiently().until(() -> sinkOf(cli).containsKey("problem"));
            assertThat(sinkOf(cli).get("up")).isEqualTo(false);
            assertThat(cli.call("status").out())
                    .containsPattern("sink postgres://\\S+ is down, last contact \\d+ s ago: SINK_UNAVAILABLE");
        }
    }

    private static Map<?, ?> sinkOf(Cli cli) {
        return cli.status("v").get("sinks") instanceof Map<?, ?> sinks
                        && sinks.values().stream().findAny().orElse(null) instanceof Map<?, ?> sink
                ? sink
                : Map.of();
    }
}
