package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.control.LocaleWatch;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.source.internal.PostgresSource;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of a store's views when their source's time zone or collations change. */
class LocaleChangesTest {
    private static final String DAYS = "SELECT at::date AS day, count(*) AS n FROM goods GROUP BY 1";
    private static final String FIRST = "SELECT min(name) AS name FROM goods";
    private static final String FLOW = "CREATE MATERIALIZED VIEW days AS " + DAYS + ";\n"
            + "CREATE MATERIALIZED VIEW first AS " + FIRST + ";\n"
            + "CREATE MATERIALIZED VIEW letters AS SELECT length(name) AS n FROM first;\n"
            + "CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM goods;\n";

    @TempDir
    Path folder;

    private final ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
    private Cli cli;

    @BeforeEach
    void follow() throws IOException {
        shop.execute("ALTER DATABASE " + shop.name() + " SET timezone = 'Europe/Berlin';" + """
                CREATE TABLE goods (id int PRIMARY KEY, name text COLLATE "C", at timestamptz);
                INSERT INTO goods VALUES (1, 'Zebras', '2026-03-01 23:30+00'), (2, 'apple', '2026-03-02 12:00+00')""");
        cli = new Cli(folder).withFlow(FLOW);
        cli.catchUp(shop.url());
    }

    private List<Object> repairedRevisions(String view) {
        return cli.jsonLines("deltas", view).stream()
                .filter(line -> line.get("commit") instanceof Map<?, ?> commit && commit.containsKey("repair"))
                .map(line -> line.get("revision"))
                .toList();
    }

    private void sortAsEnglish() {
        shop.execute("ALTER TABLE goods ALTER name TYPE text COLLATE \"en-US-x-icu\"");
    }

    @Test
    void aViewKeepsTheZoneOfItsActivationAndQueriesFollowTheSource() {
        shop.execute("ALTER DATABASE " + shop.name() + " SET timezone = 'Pacific/Honolulu'");
        cli.catchUp(shop.url());

        assertThat(cli.jsonLines("show", "days")).containsExactly(Map.of("day", "2026-03-02", "n", 2));
        assertThat(cli.status("days"))
                .containsEntry("time_zone", "Europe/Berlin")
                .containsEntry("revision", 0);
        assertThat(cli.status("total")).doesNotContainKeys("time_zone", "collations");
        assertThat(cli.jsonLines("query", DAYS))
                .extracting(row -> row.get("day"))
                .containsExactly("2026-03-01", "2026-03-02");
    }

    @Test
    void anotherZoneInTheFlowIsChangedSqlOnlyForTheViewsThatDependOnIt() throws IOException {
        Object total = cli.status("total").get("identity");
        cli.withFlow("SET timezone = 'Europe/Berlin';" + FLOW).catchUp(shop.url());
        cli.withFlow("SET timezone = 'UTC';" + FLOW);
        assertThat(cli.call("run", cli.flow(), "--source", shop.url(), "--until-idle")
                        .failedWith(ErrorCode.VIEW_CHANGED)
                        .err())
                .contains("view: days");
        cli.catchUp(shop.url(), "--replace");

        assertThat(cli.jsonLines("show", "days"))
                .extracting(row -> row.get("day"))
                .containsExactly("2026-03-01", "2026-03-02");
        assertThat(cli.status("total")).containsEntry("identity", total);
    }

    @Test
    void aChangedCollationRepairsItsViewsAndThoseThatReadThemEvenIfPaused() {
        cli.call("pause", "letters").succeeded();
        shop.execute("INSERT INTO goods VALUES (3, 'Yak', now())");
        cli.catchUp(shop.url());
        sortAsEnglish();
        cli.catchUp(shop.url());
        cli.call("resume", "letters").succeeded();

        assertThat(cli.jsonLines("show", "first"))
                .containsExactly(Map.of("name", shop.column(FIRST).get(0)));
        assertThat(cli.jsonLines("show", "letters")).containsExactly(Map.of("n", "apple".length()));
        assertThat(Stream.of("first", "letters").map(this::repairedRevisions)).containsOnly(List.of(2));
        assertThat(cli.call("status").out()).contains("en-US");
        cli.call("verify", "--source", shop.url()).succeeded();
    }

    @Test
    void aViewIsRepairedWhileItsReplacementWaitsAndKeepsThatReplacement() throws IOException {
        cli.call("pause", "total").succeeded();
        shop.execute("INSERT INTO goods VALUES (3, 'Yak', now())");
        cli.catchUp(shop.url());
        String replacement = "SELECT max(name) AS name FROM goods, total";
        Path flow = Files.writeString(folder.resolve("new.sql"), "CREATE MATERIALIZED VIEW first AS " + replacement);
        cli.call("activate", flow, "--replace").succeeded();

        sortAsEnglish();
        cli.withFlow(Files.readString(flow)).catchUp(shop.url());

        assertThat(cli.jsonLines("show", "first"))
                .containsExactly(Map.of("name", shop.column(FIRST).get(0)));
        assertThat(cli.jsonLines("show", "letters")).containsExactly(Map.of("n", "apple".length()));
        cli.call("resume", "total").succeeded();
        cli.catchUp(shop.url());
        assertThat(cli.jsonLines("show", "first"))
                .containsExactly(Map.of(
                        "name", shop.column("SELECT max(name) FROM goods").get(0)));
    }

    @Test
    void aRunningEngineNoticesThatACollationItselfHasChanged() {
        shop.execute("CREATE COLLATION own (locale = 'C'); ALTER TABLE goods ALTER name TYPE text COLLATE own");
        cli.catchUp(shop.url());
        try (PostgresSource source = PostgresSource.of(shop.url(), Map.of(), notice -> {});
                LiveEngine engine = LiveEngine.open(
                        cli.store(), Settings.inline(1 << 24, Clock.systemUTC(), notice -> {}), Engine::open);
                LocaleWatch unused =
                        LocaleWatch.start(engine, () -> SourceAccess.of(source.catalog()), Duration.ofMillis(50))) {
            engine.start();
            // As an upgrade of the server's machine does, this gives the same collation another order.
            shop.execute(
                    "UPDATE pg_collation SET collcollate = 'en_US.utf8', collctype = 'en_US.utf8' WHERE collname = 'own'");

            Cli.patiently()
                    .untilAsserted(
                            () -> assertThat(cli.jsonLines("show", "first")).containsExactly(Map.of("name", "apple")));
        }
        assertThat(Stream.of("first", "letters", "total").map(this::repairedRevisions))
                .containsExactly(List.of(1, 2), List.of(1, 2), List.of(1));
    }

    @Test
    void aViewWhoseCollationCannotBeUsedHereWaitsAloneUntilItCan() throws IOException {
        Cli replay = new Cli(Files.createDirectory(folder.resolve("replay")));
        String flow = "CREATE TABLE goods (id int PRIMARY KEY, name text COLLATE \"%s\", at timestamptz);" + FLOW;
        String insert = """
                {"op":"c","after":{"id":%1$d,"name":"%2$s","at":null},"source":{"connector":"postgresql","table":"goods","schema":"public","txId":%1$d,"lsn":%1$d}}
                """;
        Path events = Files.writeString(folder.resolve("events.jsonl"), insert.formatted(1, "Zebras"));
        replay.withFlow(flow.formatted("C")).catchUp(events);
        Files.writeString(events, insert.formatted(2, "apple"), StandardOpenOption.APPEND);
        Cli.Result run = replay.withFlow(flow.formatted("xx_XX.UTF-8"))
                .call("run", replay.flow(), "--source", events, "--until-idle");

        assertThat(run.status()).as(run.err()).isEqualTo(3);
        assertThat(run.err()).contains("COLLATION_UNAVAILABLE", "view: first");
        assertThat(Stream.of("first", "letters", "total")
                        .map(view -> replay.status(view).get("state")))
                .containsExactly("repairing", "repairing", "running");
        assertThat(replay.jsonLines("show", "total")).containsExactly(Map.of("n", 2));

        replay.withFlow(flow.formatted("en_US.UTF-8")).catchUp(events);
        String expected = shop.column("SELECT min(name COLLATE \"en_US.utf8\") FROM goods")
                .get(0);
        assertThat(replay.jsonLines("show", "first")).containsExactly(Map.of("name", expected));
        assertThat(replay.status("first")).containsEntry("state", "running").containsEntry("revision", 2);
    }
}
