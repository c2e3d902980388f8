package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
    private static final String FLOW = """
            CREATE TABLE t (id int PRIMARY KEY, name text, heads int);
            CREATE MATERIALIZED VIEW shares AS SELECT id, name, 12 / heads AS share FROM t;
            CREATE MATERIALIZED VIEW total AS SELECT sum(heads) FROM t;
            """;

    @TempDir
    Path folder;

    private Cli cli;

    @BeforeEach
    void writeFlow() throws IOException {
        cli = new Cli(folder).withFlow(FLOW);
    }

    private static String event(int transaction, String op, int id, String name, int heads) {
        return """
                {"op":"%s","after":{"id":%d,"name":"%s","heads":%d},"source":{"table":"t","txId":%d}}
                """.formatted(op, id, name, heads, transaction);
    }

    private Cli.Result run(String events) {
        return cli.callWithInput(events, "run", cli.flow(), "--source", "-");
    }

    @Test
    void tablesShowRowsAndDiffs() {
        run(event(1, "r", 1, "Ada", 4) + event(7, "u", 1, "Ada", 1) + event(7, "c", 20, "a\\nb\\u001b", 6))
                .succeeded();

        assertThat(cli.call("show", "shares").succeeded().out()).isEqualTo("""
                id  name      share
                --  --------  -----
                 1  Ada          12
                20  a\\nb\\x1b      2
                """);
        assertThat(cli.call("deltas", "total", "--after", 0).succeeded().out()).isEqualTo("""
                  sum
                  ---
                -   4
                +   7
                = revision 1, transaction 7: 1 change, 1 row

                """);
        assertThat(cli.call("status").succeeded().out()).contains("shares  running         1     2");
    }

    @Test
    void aViewThatFallsTooFarBehindFailsEvenAShortRun() {
        String snapshot = event(1, "r", 1, "Ada", 4);
        run(snapshot).succeeded();
        cli.call("pause", "total").succeeded();
        String events = IntStream.range(2, 200)
                .mapToObj(id -> event(id, "c", id, "Bob", 1))
                .collect(joining());

        Cli.Result run = cli.callWithInput(snapshot + events, "run", cli.flow(), "--source", "-", "--max-lag", "1k");

        assertThat(run.failedWith(ErrorCode.BUDGET_EXCEEDED).err()).contains("view: total");
        assertThat(cli.status("shares")).containsEntry("state", "running").containsEntry("revision", 198);
    }

    @Test
    void aFailedViewGivesStatus3AndKeepsItsLastGoodRevision() throws IOException {
        String events = event(1, "r", 1, "Ada", 4) + event(7, "u", 1, "Ada", 0) + event(8, "u", 1, "Ada", 2);
        Cli.Result run = run(events);

        assertThat(run.status()).isEqualTo(3);
        assertThat(run.err())
                .contains("error DIVISION_BY_ZERO", "view: shares", "transaction: 7", "next: ")
                .doesNotContain("\tat ");
        assertThat(cli.jsonLines("status"))
                .extracting(line -> line.get("view") + " " + line.get("state") + " " + line.get("revision"))
                .containsExactly("shares failed 0", "total running 2");
        assertThat(cli.jsonLines("show", "shares")).containsExactly(Map.of("id", 1, "name", "Ada", "share", 3));
        assertThat(cli.call("show", "shares").err()).contains("last good revision");
        assertThat(cli.call("deltas", "shares", "--follow").status()).isEqualTo(3);

        cli.withFlow(FLOW.replace("shares", "mended").replace("/ heads", "/ nullif(heads, 0)"));
        assertThat(run(events).succeeded().err()).contains("View shares has failed");
        assertThat(cli.jsonLines("show", "mended")).containsExactly(Map.of("id", 1, "name", "Ada", "share", 6));
    }

    @Test
    void aBadLineStopsWithItsNumberAndAllBeforeItIsKept() throws IOException {
        String good = "\uFEFF" + event(1, "r", 1, "Ada", 4) + event(7, "c", 2, "Bo", 1);
        Path events = Files.writeString(folder.resolve("events.jsonl"), good + event(8, "u", 9, "Nobody", 1));

        Cli.Result run = cli.call("run", cli.flow(), "--source", events, "--until-idle");

        assertThat(run.status()).isEqualTo(3);
        assertThat(run.err()).contains("ROW_NOT_FOUND", "line: 3", "key: (id)=(9)");
        assertThat(cli.revisions("total")).hasSize(2);

        Files.writeString(events, good + event(8, "u", 2, "Bo", 3));
        cli.catchUp(events);
        assertThat(cli.jsonLines("show", "total")).containsExactly(Map.of("sum", 7));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            show nothing                         | VIEW_UNKNOWN
            show total --revision 5              | REVISION_UNKNOWN
            show total --revision -1             | REVISION_UNKNOWN
            deltas total --after 5               | REVISION_UNKNOWN
            deltas total --format csv            | BAD_ARGUMENT
            shwo total                           | BAD_ARGUMENT
            run FLOW                             | BAD_ARGUMENT
            run FLOW --source - --memory lots    | BAD_ARGUMENT
            run FLOW --source gopher://u:secret@ | BAD_ARGUMENT
            run FLOW --source nowhere.jsonl      | FILE_UNREADABLE
            run nowhere.sql --source -           | FILE_UNREADABLE
            detach --source events.jsonl         | BAD_ARGUMENT
            """)
    void aRefusedCallGivesStatus2AndItsCode(String call, ErrorCode code) {
        run(event(1, "r", 1, "Ada", 4)).succeeded();

        Cli.Result result = cli.call(Stream.of(call.split(" "))
                .map(word -> word.equals("FLOW") ? cli.flow() : word)
                .toArray());

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).startsWith("error " + code).contains("next: ").doesNotContain("secret", "\tat ");
    }

    @Test
    void readingNeedsAStoreAndCreatesNone() throws IOException {
        assertThat(cli.call("status").err()).startsWith("error STORE_MISSING");
        assertThat(cli.store()).doesNotExist();

        Files.writeString(cli.store(), "a file");
        assertThat(cli.call("status").err()).startsWith("error STORE_MISSING");
    }

    @Test
    void explainPrintsTheKeyThePlanAndItsState() {
        assertThat(cli.call("explain", cli.flow()).succeeded().out())
                .contains(
                        "view shares",
                        "key: id",
                        "Scan t (id, name, heads)",
                        "key: empty",
                        "Aggregate sum(heads)",
                        "keeps running totals");
        assertThat(cli.store()).doesNotExist();
    }

    @Test
    void explainSaysHowFlinkWouldSpreadEachView() throws IOException {
        cli.withFlow("""
                CREATE TABLE t (id int PRIMARY KEY, k int, f real, due timestamptz);
                CREATE MATERIALIZED VIEW plain AS SELECT id FROM t WHERE k > 0;
                CREATE MATERIALIZED VIEW top AS SELECT k, count(*) AS n FROM t GROUP BY k ORDER BY n LIMIT 3;
                CREATE MATERIALIZED VIEW exact AS SELECT avg(k) FROM t;
                CREATE MATERIALIZED VIEW rounded AS SELECT sum(f) FROM t;
                CREATE MATERIALIZED VIEW late AS SELECT id FROM t WHERE due < now();
                """);

        assertThat(cli.call("explain", cli.flow(), "--flink").succeeded().out())
                .containsSubsequence(
                        "on Flink: in parallel, with no exchange",
                        "in parallel by k: Aggregate count(*) by k",
                        "at parallelism 1: Top 3",
                        "pre-aggregated in parallel: Aggregate sum(k), count(k) by bucket",
                        "on Flink:\n    at parallelism 1: Aggregate sum(f)",
                        "on Flink: refused, because now()");
    }

    @Test
    void theDemoShowsDiffsOfThreeViews() {
        // The recording's script puts 3 apples at 0.50 and a pear at 0.75 in the EU, then 10 apples and 2 mugs at 7.25.
        assertThat(cli.call("demo").succeeded().out().replaceAll(" +", " "))
                .contains("- 102 Dev new\n+ 102 Dev paid", "- EU 1 2.25\n+ EU 2 21.75", "- pear\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"demo", "run", "show", "deltas", "status", "explain", "detach"})
    void everyCommandHasHelp(String command) {
        assertThat(cli.call(command, "--help").succeeded().out())
                .contains("Usage: lockstep " + command, "--store", "Exit status");
    }
}
