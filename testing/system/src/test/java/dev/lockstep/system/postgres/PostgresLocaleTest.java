package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views and queries follow the time zone and the collations that a fresh session of the database gets. */
class PostgresLocaleTest {
    private static final String NOON =
            "CREATE TABLE t (at timestamptz PRIMARY KEY); INSERT INTO t VALUES ('2024-07-01 12:00+00');";
    private static final String VIEW = "CREATE MATERIALIZED VIEW v AS SELECT at::text AS shown FROM t;";

    @TempDir
    Path folder;

    @Test
    void aPlainRoleGetsTheZoneOfTheServerTheDatabaseOrTheRole() throws IOException {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of("timezone", "Asia/Kolkata"))) {
            ScratchDatabase database = server.createDatabase();
            database.execute(NOON
                    + "CREATE ROLE reader LOGIN REPLICATION; ALTER TABLE t OWNER TO reader; GRANT CREATE ON DATABASE "
                    + database.name() + " TO reader");
            String url = database.url().replace("//postgres@", "//reader@");
            assertThat(shownFrom(url, "server")).isEqualTo("2024-07-01 17:30:00+05:30");

            database.execute("ALTER DATABASE " + database.name() + " SET timezone = -7");
            assertThat(shownFrom(url, "database")).isEqualTo("2024-07-01 05:00:00-07");

            database.execute("ALTER ROLE reader SET timezone = 'CET'");
            assertThat(shownFrom(url, "role")).isEqualTo("2024-07-01 14:00:00+02");
        }
    }

    private Object shownFrom(String url, String store) throws IOException {
        Cli cli = new Cli(Files.createDirectory(folder.resolve(store))).withFlow(VIEW);
        cli.catchUp(url);
        return cli.jsonLines("show", "v").get(0).get("shown");
    }

    @ParameterizedTest
    @ValueSource(strings = {"C", "en_US.UTF-8", "de_DE.UTF-8"})
    void toCharWritesTheSymbolsOfTheDatabasesLocale(String locale) throws IOException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        Stream.of("numeric", "monetary", "time")
                .forEach(kind -> database.execute(
                        "ALTER DATABASE " + database.name() + " SET lc_" + kind + " = '" + locale + "'"));
        database.execute("""
                CREATE TABLE t (id int PRIMARY KEY, amount numeric, day date, template text);
                INSERT INTO t SELECT i, (i - 6) ^ 7 / 3.0, date '2026-01-01' + 32 * i, 'L9G999G990D0' FROM generate_series(0, 11) i""");
        String query = """
                SELECT concat_ws('|', to_char(amount, 'L9G999G990D00'), to_char(amount, 'FMS999G999'), to_char(amount, '999,999.9s l'),
                  to_char(amount, template), to_char(1234.5, '9G999D9'), to_char(day, 'TMDay, TMDY TMdy DD. TMMonth TMMONTH TMmon Month')) AS shown
                FROM t ORDER BY id""";
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS " + query);
        cli.catchUp(database.url());

        assertThat(cli.jsonLines("show", "v"))
                .extracting(row -> row.get("shown"))
                .containsExactlyInAnyOrderElementsOf(database.column(query));
        assertThat(cli.jsonLines("query", query))
                .extracting(row -> row.get("shown"))
                .isEqualTo(database.column(query));
        cli.call("detach", "--source", database.url()).succeeded();
    }

    @Test
    void aFlowOrAQuerySetsItsOwnZoneAndOutputStaysInUtc() throws IOException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute(NOON + "ALTER DATABASE " + database.name() + " SET timezone = 'Europe/Oslo'");
        Cli cli = new Cli(folder)
                .withFlow("SET TIME ZONE 'Asia/Tokyo';" + VIEW
                        + "RESET timezone; CREATE MATERIALIZED VIEW w AS SELECT at, at::time AS clock FROM t");
        cli.catchUp(database.url());

        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("shown", "2024-07-01 21:00:00+09"));
        assertThat(cli.jsonLines("show", "w"))
                .containsExactly(Map.of("at", "2024-07-01T12:00:00+00:00", "clock", "14:00:00"));
        String query = "SELECT count(*) FROM w WHERE at = '2024-07-01 14:00'";
        assertThat(cli.jsonLines("query", query)).containsExactly(Map.of("count", 1));
        assertThat(cli.jsonLines("query", "SET timezone = 'UTC'; " + query)).containsExactly(Map.of("count", 0));
        assertThat(cli.call("explain", cli.flow(), "--source", database.url()).out())
                .contains("time zone: Asia/Tokyo", "time zone: Europe/Oslo");
        cli.call("detach", "--source", database.url()).succeeded();
    }

    @Test
    void queriesChildViewsAndShowFollowAColumnsCollation() throws IOException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute(
                "CREATE TABLE t (name text COLLATE \"en_US.utf8\" PRIMARY KEY); INSERT INTO t VALUES ('b'), ('Z'), ('ä'), ('B'), ('c')");
        Cli cli = new Cli(folder).withFlow("""
                CREATE MATERIALIZED VIEW v AS SELECT name FROM t ORDER BY name;
                CREATE MATERIALIZED VIEW child AS SELECT min(name) AS name FROM v""");
        cli.catchUp(database.url());

        assertThat(names(cli.jsonLines("show", "v"))).isEqualTo(database.column("SELECT name FROM t ORDER BY name"));
        assertThat(names(cli.jsonLines("show", "child"))).isEqualTo(database.column("SELECT min(name) FROM t"));
        for (String rest : List.of(
                "ORDER BY name LIMIT 2",
                "WHERE name > 'b' ORDER BY name",
                "WHERE name BETWEEN 'a' AND 'c' ORDER BY 1 DESC")) {
            for (String relation : List.of("t ", "v ")) {
                assertThat(names(cli.jsonLines("query", "SELECT name FROM " + relation + rest)))
                        .isEqualTo(database.column("SELECT name FROM t " + rest));
            }
        }
        cli.call("detach", "--source", database.url()).succeeded();
    }

    @Test
    void aFlowDeclaresCollationsForAFileAndAMissingOneRefusesOnlyWhatDependsOnIt() throws IOException {
        String table = """
                CREATE COLLATION numbers (provider = icu, locale = 'en-u-kn');
                CREATE TABLE t (id int PRIMARY KEY, name text COLLATE "sv-x-icu", rare text COLLATE "xx_XX.UTF-8");
                """;
        Path events = Files.writeString(folder.resolve("events.jsonl"), """
                {"op":"c","after":{"id":1,"name":"a10","rare":"a"},"source":{"connector":"postgresql","schema":"public","table":"t","txId":1,"lsn":1}}
                {"op":"c","after":{"id":2,"name":"a9","rare":"a"},"source":{"connector":"postgresql","schema":"public","table":"t","txId":1,"lsn":2}}
                {"op":"c","after":{"id":3,"name":"B","rare":"a"},"source":{"connector":"postgresql","schema":"public","table":"t","txId":1,"lsn":3}}
                """);
        Cli cli = new Cli(folder).withFlow(table + "CREATE MATERIALIZED VIEW v AS SELECT min(rare) FROM t");
        assertThat(cli.call("run", cli.flow(), "--source", events, "--until-idle")
                        .failedWith(ErrorCode.COLLATION_UNAVAILABLE)
                        .err())
                .contains("install the locale xx_XX.UTF-8", "COLLATE \"C\"");

        cli.withFlow(
                        table
                                + "CREATE MATERIALIZED VIEW v AS SELECT rare, min(name) AS a, min(name COLLATE numbers) AS b FROM t GROUP BY rare ORDER BY rare")
                .catchUp(events);
        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("rare", "a", "a", "a10", "b", "a9"));
    }

    @Test
    void aCollationThatTheServerCannotLoadRefusesOnlyWhatDependsOnIt() throws IOException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute("""
        CREATE COLLATION gone (locale = 'en_US.utf8');
        CREATE TABLE t (id int PRIMARY KEY, name text COLLATE gone);
        INSERT INTO t VALUES (1, 'a');
        UPDATE pg_collation SET collcollate = 'xx_XX.utf8', collctype = 'xx_XX.utf8' WHERE collname = 'gone'""");
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT name FROM t");
        cli.catchUp(database.url());

        assertThat(names(cli.jsonLines("show", "v"))).containsExactly("a");
        assertThat(cli.call("query", "SELECT max(name) FROM v")
                        .failedWith(ErrorCode.COLLATION_UNAVAILABLE)
                        .err())
                .contains("could not create locale");
        cli.call("detach", "--source", database.url()).succeeded();
    }

    private static List<Object> names(List<Map<String, Object>> rows) {
        return rows.stream().map(row -> row.get("name")).toList();
    }
}
