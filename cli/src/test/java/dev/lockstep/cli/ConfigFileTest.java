package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class ConfigFileTest {
    @TempDir
    Path folder;

    private Cli cli;
    private Path config;

    @BeforeEach
    void writeFlowAndEvents() throws IOException {
        cli = new Cli(folder).withFlow("""
                CREATE TABLE t (id int PRIMARY KEY);
                CREATE MATERIALIZED VIEW total AS SELECT sum(id) FROM t;
                """);
        config = folder.resolve("lockstep.yaml");
        Files.writeString(folder.resolve("events.jsonl"), """
                {"op":"c","after":{"id":4},"source":{"table":"t"}}
                {"op":"c","after":{"id":5},"source":{"table":"t"}}
                """);
    }

    @Test
    void aRunTakesItsFlowAndSourceFromBesideTheFile() throws IOException {
        Files.writeString(config, "flow: flow.sql\nsource: events.jsonl\nuntil-idle: true\n");

        cli.call("run", "--config", config).succeeded();

        assertThat(cli.jsonLines("show", "total")).containsExactly(Map.of("sum", 9));
    }

    /** It goes through picocli's model, so it covers each option that is added later. */
    @Test
    void everyOptionMeansInTheFileWhatItMeansOnTheCommandLine() throws IOException {
        List<String> typed = new ArrayList<>();
        StringBuilder yaml = new StringBuilder();
        List<String> keys = new ArrayList<>();
        for (ArgSpec argument : run().args()) {
            String key = nameOf(argument);
            if (List.of("config", "help", "version").contains(key)) {
                continue;
            }

            List<String> values = samplesOf(argument);
            keys.add(key);
            yaml.append(key + ": " + (argument.isMultiValue() ? values : values.get(0)) + "\n");
            values.forEach(value -> typed.add(argument.isOption() ? "--" + key + "=" + value : value));
        }

        Map<String, Object> defaults = valuesOf(run());
        Map<String, Object> fromFile = merged(yaml.toString());
        assertThat(keys).contains("flow", "sink", "debezium", "store", "query-time", "plugin", "log-format");
        assertThat(keys).allSatisfy(key -> assertThat(fromFile.get(key)).as(key).isNotEqualTo(defaults.get(key)));
        assertThat(fromFile).isEqualTo(valuesOf(run(typed.toArray(String[]::new))));
    }

    private List<String> samplesOf(ArgSpec argument) {
        Class<?> type = argument.auxiliaryTypes()[0];
        if (argument.typeInfo().isMap()) {
            return List.of("a=1", "b=x=y");
        } else if (argument.typeInfo().isBoolean()) {
            return List.of("true");
        } else if (type.isEnum()) {
            return List.of(type.getEnumConstants()[type.getEnumConstants().length - 1].toString());
        }

        String value = switch (argument.paramLabel()) {
            case "N" -> "7";
            case "SIZE" -> "7m";
            case "TIME" -> "7s";
            default -> folder.resolve(nameOf(argument)).toString();
        };
        return argument.isMultiValue() ? List.of(value, value + "2") : List.of(value);
    }

    @Test
    void theCommandLineWins() throws IOException {
        String yaml = """
                flow: flow.sql
                source: postgres://app@db/shop
                memory: 2m
                until-idle: yes
                replace: off
                log-level: error
                sink: [kafka://a:1/x, kafka://b:1/x]
                http-host: views.example
                debezium:
                  poll.interval.ms: 010
                  max.batch.size: 5
                """;

        assertThat(merged(
                        yaml,
                        "--memory=3m",
                        "--until-idle=false",
                        "--log-level=warn",
                        "--sink=kafka://c:1/x",
                        "--debezium=max.batch.size=6",
                        "--",
                        "other.sql"))
                .containsEntry("flow", Path.of("other.sql"))
                .containsEntry("source", "postgres://app@db/shop")
                .containsEntry("memory", 3L << 20)
                .containsEntry("until-idle", false)
                .containsEntry("replace", false)
                .containsEntry("sink", List.of("kafka://c:1/x"))
                .containsEntry("http-host", List.of("views.example"))
                .containsEntry("debezium", Map.of("poll.interval.ms", "010", "max.batch.size", "6"))
                .hasEntrySatisfying("log-level", level -> assertThat(level).hasToString("WARN"));
    }

    @Test
    void pathsStartAtTheFilesFolderOrAtHome() throws IOException {
        assertThat(merged("source: '-'\nstore: data/views\ntokens: ~/tokens.jsonl\nplugin: [a.jar, /opt/b.jar]"))
                .containsEntry("source", "-")
                .containsEntry("store", folder.resolve("data/views"))
                .containsEntry("tokens", Path.of(System.getProperty("user.home"), "tokens.jsonl"))
                .containsEntry("plugin", List.of(folder.resolve("a.jar"), Path.of("/opt/b.jar")));
    }

    @Test
    void windowsMaySaveIt() throws IOException {
        String yaml = "\uFEFFreader-group: caf\u00e9  # who reads\r\n\r\nreplace: True\r\n";
        for (byte[] bytes : List.of(yaml.getBytes(UTF_8), yaml.getBytes(UTF_16LE))) {
            Files.write(config, bytes);
            assertThat(valuesOf(run("--config", config.toString())))
                    .containsEntry("reader-group", "caf\u00e9")
                    .containsEntry("replace", true);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            memroy: 2g                      | there is no key 'memroy'; did you mean memory?
            until_idle: true                | there is no key 'until_idle'; did you mean until-idle?
            flows: a.sql                    | there is no key 'flows'; did you mean flow?
            config: other.yaml              | there is no key 'config'
            memory: lots                    | 'lots' is not a size
            max-rows: many                  | '--max-rows'
            replace: perhaps                | replace is true or false
            tokens:                         | tokens has no value
            http: [a, b]                    | http has a list where a value belongs
            sink: {url: a}                  | sink has keys where a value belongs
            flow: again.sql                 | flow is given twice
            sink: postgres://a:hunter2@b: c | not valid YAML
            memory:\u00a02g                 | a no-break space follows the key
            max-rows: 1e3                   | '1e3'
            max-rows: 0x10                  | '0x10'
            max-rows: 10:30                 | '10:30'
            reader-group: null              | as text, null needs quotes
            reader-group: !hunter2 b        | reader-group starts with !
            retain: soon                    | --retain takes an age
            retain: [30d, 5m]               | could be an age or a size
            memory: 2k                      | at least 1m
            max-rows: -1                    | cannot be negative
            sink: postgre://a:hunter2@b/c   | no sink for postgre://
            http: 8080                      | an address is HOST:PORT
            flight: 8815                    | an address is HOST:PORT
            flight-permits: 2               | need --flight
            tls-key: key.pem                | need a server
            debezium: {time.precision.mode: x} | time.precision.mode must be one of
            """)
    void aFaultIsNamedWithItsLine(String line, String message) throws IOException {
        Files.writeString(config, "flow: flow.sql\nsource: events.jsonl\n" + line + "\nuntil-idle: true\n");

        assertThat(cli.call("run", "--config", config)
                        .failedWith(ErrorCode.CONFIG_INVALID)
                        .err())
                .contains(message, "file: " + config, "line: 3")
                .doesNotContain("hunter2");
        assertThat(cli.store()).doesNotExist();
    }

    @Test
    void aRefusedPropertyOrUrlHasItsOwnLineAndATypedValueHasNone() throws IOException {
        Files.writeString(config, """
                flow: flow.sql
                source: postgre://app@localhost/shop
                retain: 30d
                debezium:
                  poll.interval.ms: 1
                  decimal.handling.mode: exact
                """);
        Path events = folder.resolve("events.jsonl");

        assertThat(refusal(ErrorCode.CONFIG_INVALID)).contains("line: 2");
        assertThat(refusal(ErrorCode.CONFIG_INVALID, "--source", events)).contains("line: 6");
        refusal(ErrorCode.BAD_ARGUMENT, "--retain", "soon");
        refusal(ErrorCode.BAD_ARGUMENT, "--source", events, "--debezium", "decimal.handling.mode=round");
    }

    private String refusal(ErrorCode code, Object... typed) {
        return cli.call(Stream.concat(Stream.of("run", "--until-idle", "--config", config), Stream.of(typed))
                        .toArray())
                .failedWith(code)
                .err();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "no",
                "On",
                "010",
                "0o17",
                "0x1F",
                "1e3",
                "1.10",
                "1_000",
                "10:30",
                ".inf",
                "2027-01-02",
                "${HOME}"
            })
    void aValueStaysAsItIsWritten(String value) throws IOException {
        assertThat(merged("reader-group: %1$s\nhttp-host:\n- %1$s\ndebezium:\n  %1$s: %1$s\nmax-rows: 010"
                        .formatted(value)))
                .containsEntry("reader-group", value)
                .containsEntry("http-host", List.of(value))
                .containsEntry("debezium", Map.of(value, value))
                .containsEntry("max-rows", 10L);
    }

    @Test
    void allTheItemsOfAKeyMayBeCommentedOut() throws IOException {
        assertThat(merged("sink:\n#  - kafka://a:1/x\ndebezium:\n  # poll.interval.ms: 1\n"))
                .containsEntry("sink", List.of())
                .containsEntry("debezium", Map.of());
    }

    @Test
    void aFileThatIsMissingOrOfAnotherKindOrIncompleteIsRefused() throws IOException {
        cli.call("run", "--config", config).failedWith(ErrorCode.FILE_UNREADABLE);

        Files.writeString(config, "flow = flow.sql\nsource = events.jsonl\n");
        cli.call("run", "--config", config).failedWith(ErrorCode.CONFIG_INVALID);

        Files.writeString(config, "# nothing yet\n");
        assertThat(cli.call("run", cli.flow(), "--config", config)
                        .failedWith(ErrorCode.BAD_ARGUMENT)
                        .err())
                .contains("Missing --source");
    }

    private Map<String, Object> merged(String yaml, String... typed) throws IOException {
        Files.writeString(config, yaml);
        return valuesOf(run(Stream.concat(Stream.of("--config", config.toString()), Stream.of(typed))
                .toArray(String[]::new)));
    }

    /** The model of {@code run} after these arguments are parsed. Nothing is run. */
    private static CommandSpec run(String... arguments) {
        OutputStream nowhere = OutputStream.nullOutputStream();
        Console console = new Console(
                InputStream.nullInputStream(), nowhere, new PrintStream(nowhere), new CompletableFuture<>());
        return new Lockstep(console)
                .parse(Stream.concat(Stream.of("run"), Stream.of(arguments)).toArray(String[]::new))
                .commands()
                .getSubcommands()
                .get("run")
                .getCommandSpec();
    }

    private static Map<String, Object> valuesOf(CommandSpec run) {
        Map<String, Object> values = new HashMap<>();
        run.args().forEach(argument -> values.put(nameOf(argument), argument.getValue()));
        values.remove("config");
        return values;
    }

    private static String nameOf(ArgSpec argument) {
        return argument instanceof OptionSpec option ? option.longestName().substring(2) : "flow";
    }
}
