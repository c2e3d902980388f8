package dev.lockstep.system.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What users stored with a release opens in every later one. In the events, transaction {@code n} gives item {@code n % 6}
 * the price {@code n + 0.25} and the stock {@code n}, but for a stock of 0 in transaction 45. Even items are on shelf a.
 */
class ReleasedStoresTest {
    private static final Path STORES = Path.of("src/test/resources/stores");

    static Stream<Path> stores() {
        return Disk.list(STORES).stream().filter(Files::isDirectory);
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("stores")
    void itIsReadAsItStandsAndGoesOn(Path released, @TempDir Path folder) throws IOException {
        Cli cli = new Cli(folder).withFlow(Files.readString(STORES.resolve("flow.sql")));
        copy(released, cli.store());

        assertThat(cli.jsonLines("status"))
                .extracting(line -> line.get("view") + " " + line.get("state") + " " + line.get("revision"))
                .containsExactly(
                        "shelves running 60",
                        "bargains running 60",
                        "held paused 40",
                        "broken failed 44",
                        "gone retired null");
        assertThat(csv(cli, "show", "shelves", "--revision", 40))
                .containsExactly("a,3,114.75,36.25", "b,3,111.75,35.25");
        assertThat(csv(cli, "show", "shelves", "--as-of", "2026-01-01 00:00:50.5"))
                .containsExactly("a,3,144.75,46.25", "b,3,141.75,45.25");
        assertThat(cli.call("show", "shelves", "--revision", 0).err()).startsWith("error REVISION_GONE");
        assertThat(csv(cli, "query", "SELECT now()", "--at-version", 51)).containsExactly("2026-01-01 00:00:50+00");
        cli.call("query", "SELECT now()", "--at-version", 1).failedWith(ErrorCode.VERSION_GONE);
        cli.call("query", "SELECT 1", "--as-of", "2001-01-01").failedWith(ErrorCode.VERSION_GONE);
        cli.call("verify").succeeded();

        Cli.Result run = cli.call("run", cli.flow(), "--source", STORES.resolve("events.jsonl"), "--until-idle");
        assertThat(run.err()).contains("error DIVISION_BY_ZERO", "key: (id)=(3)");
        cli.call("resume", "held").succeeded();
        cli.call("rebuild", "broken").succeeded();

        assertThat(csv(cli, "show", "shelves", "--revision", 80))
                .containsExactly("a,3,234.75,76.25", "b,3,231.75,75.25");
        assertThat(csv(cli, "show", "bargains")).containsExactly("3,b", "4,a");
        assertThat(csv(cli, "show", "held", "--revision", 45)).containsExactly("210");
        assertThat(csv(cli, "show", "broken")).containsExactly("1");
        assertThat(cli.jsonLines("status").get(0)).containsEntry("pins", Map.of("audit", 40));
        cli.call("verify").succeeded();
    }

    private static List<String> csv(Cli cli, Object... arguments) {
        return cli.call(Stream.concat(Stream.of(arguments), Stream.of("--format", "csv"))
                        .toArray())
                .succeeded()
                .out()
                .lines()
                .skip(1)
                .toList();
    }
}
