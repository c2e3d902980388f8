package dev.lockstep.system.sql;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.core.internal.catalog.activation.FlowPlanner;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.postgres.source.internal.PostgresSource;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A flow can hold what the real pg_dump writes. */
class PgDumpTest {
    private static final ScratchDatabase DATABASE = ScratchPostgres.shared().createDatabase();
    private static final String OWN_VIEW =
            "CREATE MATERIALIZED VIEW v AS SELECT sum(total) AS total FROM public.orders;";

    @TempDir
    Path folder;

    @BeforeAll
    static void createSchema() throws IOException {
        DATABASE.execute(Files.readString(Path.of("src/test/resources/dump/schema.sql")));
        DATABASE.execute("""
                CREATE PROCEDURE seat() BEGIN ATOMIC
                  INSERT INTO seats VALUES (1, CASE WHEN true THEN 1 END); SELECT 1 AS "end";
                END""");
    }

    private static String dump(String options) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(ScratchPostgres.program("pg_dump").toString()));
        command.addAll(List.of(options.split(" ")));
        command.add(DATABASE.url());
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String dump = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).isZero();
        return dump;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-s",
                "-s --clean",
                "-s --create --clean --if-exists --no-owner",
                "-s --quote-all-identifiers",
                "-s --disable-dollar-quoting --use-set-session-authorization"
            })
    void theTablesAreThoseOfTheDatabase(String options) throws IOException {
        Flow flow = Flow.parse(dump(options) + OWN_VIEW, "flow.sql");

        assertThat(flow.views()).extracting(ViewStatement::name).containsExactly("v");
        assertThat(flow.tables().stream().map(table -> table.name().toString()))
                .containsExactlyInAnyOrderElementsOf(
                        DATABASE.column(
                                "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('public', 'Sales')"));
        try (PostgresSource source = PostgresSource.of(DATABASE.url(), Map.of(), notice -> {})) {
            Catalog catalog = source.catalog().orElseThrow();
            for (Relation table : flow.tables()) {
                assertThat(describe(table))
                        .isEqualTo(describe(catalog.find(table.name()).orElseThrow()));
            }
        }
    }

    private static String describe(Relation table) {
        return table.name() + " " + table.schema().key()
                + table.schema().columns().stream()
                        .filter(column -> !column.equals(Relation.PARTITION))
                        .map(column ->
                                column.name() + " " + (column.type().kind() == Kind.OTHER ? "other" : column.type())
                                        + column.type().scalar().labels() + column.nullable())
                        .toList();
    }

    @Test
    void aDatabaseCapturesOnlyWhatTheViewsReadAndPowerShellMayHaveSavedTheDump() throws IOException {
        Cli cli = new Cli(folder);
        Files.writeString(cli.flow(), (dump("-s") + OWN_VIEW).replace("\n", "\r\n"), UTF_16);

        cli.catchUp(DATABASE.url());

        assertThat(cli.call("show", "v", "--format", "csv").out()).isEqualToIgnoringWhitespace("total 7.50");
        assertThat(DATABASE.column("SELECT tablename FROM pg_publication_tables WHERE pubname <> 'everything'"))
                .containsExactly("orders");
        cli.call("detach", "--source", DATABASE.url()).succeeded();
    }

    @Test
    void aDumpAloneGivesItsMaterializedViews() throws IOException {
        Cli cli = new Cli(folder).withFlow(dump("-s"));

        cli.catchUp(DATABASE.url());
        cli.catchUp(DATABASE.url());

        assertThat(cli.jsonLines("show", "regions")).containsExactly(Map.of("n", 2));
        cli.call("detach", "--source", DATABASE.url()).succeeded();
    }

    /** Whatever becomes of a flow, it is read or refused with its place. */
    @Test
    void aDamagedFlowIsReadOrRefused() throws IOException {
        List<String> words = List.of(
                (dump("-s").replaceAll("(?m)^(--( Name.*)?)?\n", "") + OWN_VIEW).split("(?<=[ (\n])|(?=[,;)])"));
        List<String> strays = List.of(
                "'",
                "\"",
                "$$",
                "/*",
                "(",
                ")",
                "[",
                ";",
                ".",
                "\\",
                "\0",
                "\uD800",
                "E'\\u",
                "1e",
                "99999999999",
                "(".repeat(5000));
        Set<ErrorCode> refusals = EnumSet.noneOf(ErrorCode.class);
        int read = 0;
        for (int seed = 0; seed < Integer.getInteger("seeds", 60); seed++) {
            Random random = new Random(seed);
            List<String> damaged = new ArrayList<>(words);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(damaged.size());
                damaged.subList(at, Math.min(damaged.size(), at + random.nextInt(4)))
                        .clear();
                List<String> from = random.nextInt(4) == 0 ? strays : words;
                int start = random.nextInt(from.size());
                damaged.addAll(at, from.subList(start, Math.min(from.size(), start + random.nextInt(3))));
            }
            try {
                FlowPlanner.queries(Flow.parse(String.join("", damaged), "flow.sql"), Optional.empty());
                read++;
            } catch (LockstepException e) {
                assertThat(e.code().errorClass())
                        .as("seed %d: %s", seed, e.report())
                        .isEqualTo(ErrorClass.REFUSED);
                refusals.add(e.code());
            } catch (RuntimeException | StackOverflowError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertThat(read).isPositive();
        assertThat(refusals).contains(ErrorCode.SQL_SYNTAX);
    }
}
