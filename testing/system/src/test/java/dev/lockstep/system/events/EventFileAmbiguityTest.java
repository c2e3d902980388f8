package dev.lockstep.system.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What can be read in two ways stops the run if a view reads it, and names the setting. Apostrophes stand for quotes. */
class EventFileAmbiguityTest {
    private static final String IDS = "CREATE MATERIALIZED VIEW ids AS SELECT id FROM t;";
    private static final String VALUES = "CREATE MATERIALIZED VIEW v AS SELECT c FROM t;";
    private static final String KEEPS_NULLS = "value.converter.replace.null.with.default=false";

    private Cli cli;
    private Path events;

    @BeforeEach
    void useFolder(@TempDir Path folder) {
        cli = new Cli(folder);
        events = folder.resolve("events.jsonl");
    }

    private static String insert(String value) {
        return "{'op':'c','after':{'id':1,'c':" + value + "},'source':{'schema':'public','table':'t'}}";
    }

    private Cli.Result run(String flow, String event, String... options) throws IOException {
        Files.writeString(events, event.replace('\'', '"'));
        return cli.withFlow(flow)
                .call(Stream.concat(
                                Stream.of("run", cli.flow(), "--source", events, "--until-idle"), Stream.of(options))
                        .toArray());
    }

    private String shown() {
        return cli.call("show", "v", "--format", "csv")
                .succeeded()
                .out()
                .lines()
                .skip(1)
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        timestamp                     | 1709210096789012 | time.precision.mode=adaptive | 2024-02-29 12:34:56.789012
        timestamp                     | 86400000         | time.precision.mode=connect  | 1970-01-02 00:00:00
        time                          | 30000000000      | time.precision.mode=nanoseconds | 00:00:30
        numeric                       | '1234'           | decimal.handling.mode=string | 1234
        numeric(12,2)                 | '1234'           | decimal.handling.mode=precise | -26588.24
        bytea                         | 'abcd'           | binary.handling.mode=hex     | \\xabcd
        text DEFAULT 'EU'::text       | 'EU'             | value.converter.replace.null.with.default=false | EU
        numeric(6,2) DEFAULT (-1.5)   | -1.50            | value.converter.replace.null.with.default=false | -1.50
        boolean DEFAULT true          | true             | value.converter.replace.null.with.default=false | t
        date DEFAULT current_date     | 0                | value.converter.replace.null.with.default=false | 1970-01-01
        """)
    void aValueThatAViewReadsWaitsForItsSetting(String type, String value, String setting, String expected)
            throws IOException {
        String flow = "CREATE TABLE t (id int PRIMARY KEY, c " + type + ");" + VALUES;
        assertThat(run(flow, insert(value)).failedWith(ErrorCode.VALUE_INVALID).err())
                .contains(setting.substring(0, setting.indexOf('=')), "column: c");

        run(flow, insert(value), "--debezium", setting).succeeded();
        assertThat(shown()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        timestamp         | 1709210096789012 | time.precision.mode
        timestamp[]       | [86400000]       | time.precision.mode
        numeric(12,2)     | '1234'           | decimal.handling.mode
        text DEFAULT 'EU' | 'EU'             | replace.null.with.default
        """)
    void oneThatNoViewReadsStopsOnlyALaterReader(String type, String value, String setting) throws IOException {
        String flow = "CREATE TABLE t (id int PRIMARY KEY, c " + type + ");" + IDS;
        run(flow, insert(value)).succeeded();

        assertThat(run(flow + VALUES, insert(value))
                        .failedWith(ErrorCode.VALUE_UNAVAILABLE)
                        .err())
                .contains(setting);
        assertThat(cli.jsonLines("show", "ids")).containsExactly(Map.of("id", 1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (id int PRIMARY KEY, c int); ALTER TABLE ONLY t ALTER COLUMN c SET DEFAULT 5;",
                "CREATE TABLE t (id int PRIMARY KEY, b int DEFAULT 5); ALTER TABLE t RENAME b TO c;",
                "CREATE TABLE `t` (`id` int NOT NULL, `c` int DEFAULT '5', PRIMARY KEY (`id`));",
                "CREATE TABLE `t` (`id` int NOT NULL, `c` decimal(4,2) DEFAULT 5.00, PRIMARY KEY (`id`));"
            })
    void aDefaultCountsHoweverItIsDeclared(String table) throws IOException {
        assertThat(run(table + VALUES, insert("5"))
                        .failedWith(ErrorCode.VALUE_INVALID)
                        .err())
                .contains(KEEPS_NULLS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (id int PRIMARY KEY, c int NOT NULL DEFAULT 5);",
                "CREATE TABLE t (id int PRIMARY KEY, c int DEFAULT 6);",
                "CREATE TABLE t (id int PRIMARY KEY, c int DEFAULT 5); ALTER TABLE t ALTER c DROP DEFAULT;",
                "CREATE TABLE `t` (`id` int NOT NULL, `c` int DEFAULT NULL, PRIMARY KEY (`id`));"
            })
    void aValueThatCannotStandForNullNeedsNoSetting(String table) throws IOException {
        run(table + VALUES, insert("5")).succeeded();

        assertThat(shown()).isEqualTo("5");
    }

    @Test
    void anEmbeddedSchemaKnowsTheDefaultBetterThanTheFlow() throws IOException {
        String flow = "CREATE TABLE t (id int PRIMARY KEY, c int DEFAULT 6);" + VALUES;
        String schema =
                "{'schema':{'fields':[{'field':'after','fields':[{'type':'int32','default': 5 ,'field':'c'}]}]},'payload':";

        assertThat(run(flow, schema + insert("5") + "}")
                        .failedWith(ErrorCode.VALUE_INVALID)
                        .err())
                .contains(KEEPS_NULLS);
        run(flow, schema + insert("6") + "}").succeeded();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        sqlserver | {'id':1}
        oracle    | {'id':1}
        mongodb   | '{}'
        """)
    void theEventsOfAnotherConnectorAreRefused(String connector, String after) throws IOException {
        String event = "{'op':'c','after':" + after + ",'source':{'connector':'" + connector
                + "','schema':'dbo','table':'t'}}";

        assertThat(run("CREATE TABLE t (id int PRIMARY KEY);" + IDS, event)
                        .failedWith(ErrorCode.CONNECTOR_SETUP)
                        .err())
                .contains("the connector " + connector, "events.jsonl");
    }

    private static final String DEFINITION = """
            {'ddl':'CREATE TABLE `t` (`id` int NOT NULL, `c` decimal(12,4) DEFAULT NULL, PRIMARY KEY (`id`))',
             'source':{'connector':'mysql','db':'shop','table':'t','snapshot':'true','file':'bin.000001','pos':4}}
            """;

    /** A snapshot of MySQL's, after its CREATE TABLE. */
    private static String definedSnapshot(String value) {
        return DEFINITION + "{'op':'r','after':{'id':1,'c':'" + value + "'},'source':{'connector':'mysql','db':'shop',"
                + "'table':'t','snapshot':'last','file':'bin.000001','pos':4}}";
    }

    private static String withScale(int scale) {
        return "CREATE TABLE t (id int PRIMARY KEY, c numeric(12," + scale + "));";
    }

    @Test
    void aScaleThatTheSourcesDefinitionContradictsStopsTheSnapshot() throws IOException {
        // 125000 in base64.
        String records = definedSnapshot("AehI");
        assertThat(run(withScale(2) + VALUES, records)
                        .failedWith(ErrorCode.VALUE_INVALID)
                        .err())
                .contains("numeric(12,4)", "numeric(12,2)", "column: c");

        run(withScale(4) + VALUES, records, "--replace").succeeded();
        assertThat(shown()).isEqualTo("12.5000");

        assertThat(run(withScale(2) + VALUES, records, "--replace").err()).contains("CREATE TABLE has numeric(12,4)");
        assertThat(shown()).isEqualTo("12.5000");
    }

    @Test
    void aContradictedScaleStopsOnlyTheViewsThatReadIt() throws IOException {
        run(withScale(2) + IDS, definedSnapshot("AehI")).succeeded();

        assertThat(run(withScale(2) + IDS + VALUES, definedSnapshot("AehI"))
                        .failedWith(ErrorCode.VALUE_INVALID)
                        .err())
                .contains("CREATE TABLE has numeric(12,4)");
        assertThat(cli.status("ids")).containsEntry("state", "running");
    }

    @Test
    void aDecimalInTextIsRoundedToAnyDeclaredScale() throws IOException {
        run(withScale(2) + VALUES, definedSnapshot("12.5000")).succeeded();
        assertThat(shown()).isEqualTo("12.50");
    }
}
