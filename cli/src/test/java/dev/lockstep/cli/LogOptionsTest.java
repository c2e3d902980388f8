package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogOptionsTest {
    private static final String TIME = "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z";

    /** The first event is of a table whose name imitates a record, and the last one fails the view. */
    private static final String EVENTS = """
            {"op":"c","after":{"id":1},"source":{"table":"x\\n2030-01-01T00:00:00.000Z ERROR forged {}"}}
            {"op":"c","after":{"id":1,"note":"7"},"source":{"table":"t"}}
            {"op":"c","after":{"id":2,"note":"a\\n2030-01-01T00:00:00.000Z ERROR forged\\u2028"},"source":{"table":"t"}}
            """;

    private Cli cli;

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow("""
                CREATE TABLE t (id int PRIMARY KEY, note text);
                CREATE MATERIALIZED VIEW v AS SELECT id, note::int FROM t;
                """);
    }

    private List<String> logOfRun(String... options) {
        Cli.Result run = cli.callWithInput(
                EVENTS,
                Stream.concat(Stream.of("run", cli.flow(), "--source", "-"), Stream.of(options))
                        .toArray());
        assertThat(run.status()).as(run.err()).isEqualTo(3);
        return run.err().lines().toList();
    }

    @Test
    void aRunLogsTimesAndLevelsAndEndsWithTheDocumentedError() {
        List<String> log = logOfRun();

        assertThat(log)
                .anyMatch(line -> line.matches(TIME + " INFO  Events of x\\\\n2030.* forged \\{} are skipped.*"))
                .anyMatch(line -> line.matches(TIME + " WARN  view v failed .*"))
                .anyMatch(line -> line.matches("error [A-Z_]+: .*"))
                .contains("  view: v")
                .noneMatch(line -> line.startsWith("2030"));
    }

    @Test
    void aLevelLeavesOutWhatIsBelowItButNeverTheError() {
        assertThat(logOfRun("--log-level", "warn"))
                .anyMatch(line -> line.contains(" WARN "))
                .noneMatch(line -> line.contains(" INFO "));
        assertThat(logOfRun("--log-level", "error").get(0)).startsWith("error ");
    }

    @Test
    void inJsonEveryLineIsARecordAndAnErrorHasItsFacts() {
        List<String> lines = logOfRun("--log-format", "json");
        List<Map<String, Object>> log = lines.stream().map(Json::object).toList();

        assertThat(lines).allMatch(line -> line.matches("[ -~]+"));
        assertThat(log)
                .allSatisfy(record -> assertThat(Instant.parse((String) record.get("time")))
                        .isCloseTo(Instant.now(), within(10, ChronoUnit.MINUTES)))
                .extracting(record -> record.get("level"))
                .contains("INFO", "WARN", "ERROR");
        assertThat(log.get(log.size() - 1))
                .containsEntry("view", "v")
                .containsKeys("code", "next")
                .hasEntrySatisfying(
                        "message", message -> assertThat((String) message).contains("a\n2030", "forged\u2028"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--log-format json status --nonsense",
                "run --memory lots --log-format json",
                "run --log-level loud --log-format=JSON",
                "run --config --log-format json",
                "rum --log-format json"
            })
    void aRefusedCommandLineIsInJsonToo(String line) {
        assertIsOneRecord(cli.call((Object[]) line.split(" ")), ErrorCode.BAD_ARGUMENT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory: lots", "memroy: 2g", "retain: soon"})
    void aRefusedConfigurationIsInTheFormatThatItAsksFor(String line) throws IOException {
        Path config = cli.folder().resolve("lockstep.yaml");
        Files.writeString(config, line + "\nflow: flow.sql\nsource: '-'\nlog-format: json\n");

        assertIsOneRecord(cli.call("run", "--config", config), ErrorCode.CONFIG_INVALID);
        assertIsOneRecord(cli.call("run", "--max-rows", "many", "--config", config), ErrorCode.BAD_ARGUMENT);
        cli.call("run", "--config", config, "--log-format", "text").failedWith(ErrorCode.CONFIG_INVALID);
    }

    private static void assertIsOneRecord(Cli.Result refused, ErrorCode code) {
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err().lines().map(Json::object))
                .singleElement()
                .satisfies(record -> assertThat(record).containsEntry("code", code.name()));
    }

    @Test
    void plainIsTheMessageAlone() {
        assertThat(logOfRun("--log-format", "plain")).anyMatch(line -> line.startsWith("Events of x"));
    }
}
