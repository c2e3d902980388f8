package dev.lockstep.system.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Text is compared, and times are converted, as the server does it. Each query is one that both dialects have. */
class MySqlLocaleTest {
    private static final List<String> QUERIES = List.of(
            "SELECT min(id) * 100 + count(*) AS n FROM t GROUP BY name",
            "SELECT count(DISTINCT name) AS n FROM t",
            "SELECT count(*) AS n FROM (SELECT DISTINCT name FROM t) d",
            "SELECT count(*) AS n FROM (SELECT name FROM t UNION SELECT name FROM kinds) u",
            "SELECT count(*) AS n FROM (SELECT name FROM t EXCEPT SELECT name FROM kinds) u",
            "SELECT count(*) AS n FROM t GROUP BY name HAVING name = 'OAK'",
            "SELECT t.id * 100 + k.id AS n FROM t JOIN kinds k ON k.name = t.name",
            "SELECT id AS n FROM t WHERE name IN ('oak', 'ASH  ', 'strasse')",
            "SELECT id AS n FROM t WHERE name NOT IN (SELECT name FROM kinds)",
            "SELECT id AS n FROM t WHERE EXISTS (SELECT 1 FROM kinds k WHERE k.name = t.name AND t.name LIKE concat(k.name, '%'))",
            "SELECT id AS n FROM t WHERE name LIKE 'o_K' OR name LIKE '%ä%'",
            "SELECT id AS n FROM t WHERE name > 'ash' AND name <= 'Oak'",
            "SELECT id AS n FROM t WHERE name = (SELECT min(name) FROM t WHERE name > 'b')",
            "SELECT id AS n FROM t WHERE name IS NOT NULL ORDER BY name DESC, id LIMIT 4",
            "SELECT id * 100 + dense_rank() OVER (ORDER BY name) AS n FROM t WHERE name IS NOT NULL",
            "SELECT id * 100 + row_number() OVER (PARTITION BY name ORDER BY id) AS n FROM t",
            "SELECT id AS n FROM (SELECT id, rank() OVER (ORDER BY name DESC) AS place FROM t WHERE name IS NOT NULL) r WHERE place <= 5");

    private final ScratchMySql.Database database = ScratchMySql.shared().createDatabase();

    @TempDir
    Path folder;

    static Stream<String> collations() {
        return Stream.of(
                "utf8mb4_general_ci",
                "utf8mb4_unicode_ci",
                "latin1_swedish_ci",
                "utf8mb3_general_ci",
                "utf8mb4_bin",
                ScratchMySql.shared().isMariaDb() ? "utf8mb4_uca1400_ai_ci" : "utf8mb4_0900_ai_ci");
    }

    @ParameterizedTest
    @MethodSource("collations")
    void textIsComparedAsTheServerDoesWithNoOptIn(String collation) throws IOException {
        database.execute("""
                CREATE TABLE t (id int PRIMARY KEY, name varchar(20) COLLATE %1$s);
                CREATE TABLE kinds (name varchar(20) COLLATE %1$s PRIMARY KEY, id int);
                INSERT INTO kinds VALUES ('oak', 1), ('Ash', 2);
                INSERT INTO t VALUES (1, 'Oak'), (2, 'oak '), (3, 'ash'), (4, 'Óak'), (5, 'ash\\t'), (6, 'Straße'), (7, 'strasse'),
                    (8, ''), (9, ' '), (10, NULL), (11, 'Äsh'), (12, 'a_b'), (13, 'a b')""".formatted(collation));
        Cli cli = new Cli(folder)
                .withFlow(IntStream.range(0, QUERIES.size())
                        .mapToObj(i -> "CREATE MATERIALIZED VIEW v" + i + " AS " + QUERIES.get(i) + ";\n")
                        .collect(Collectors.joining()));
        cli.catchUp(database.url());
        database.execute(
                "DELETE FROM t WHERE id = 1; UPDATE t SET name = 'ASH' WHERE id = 3; INSERT INTO t VALUES (14, 'OAK'), (15, 'zebra')");
        if (collation.startsWith("utf8mb4")) {
            database.execute(
                    "INSERT INTO t VALUES (16, '😀'), (17, '😎'), (18, 'й'), (19, 'и\u0306'), (20, 'เก'), (21, 'ข'), (22, '中')");
        }
        cli.catchUp(database.url());

        for (int i = 0; i < QUERIES.size(); i++) {
            assertThat(column(cli.jsonLines("show", "v" + i)))
                    .as(QUERIES.get(i))
                    .containsExactlyInAnyOrderElementsOf(database.column(QUERIES.get(i)));
        }
        String seek = "SELECT id AS n FROM kinds WHERE name = 'OAK '";
        assertThat(column(cli.jsonLines("query", seek))).isEqualTo(database.column(seek));
    }

    @Test
    void aGroupShowsTheLeastOfItsFormsAndAJoinKeepsItsKey() throws IOException {
        database.execute("""
                CREATE TABLE t (id int PRIMARY KEY, name varchar(9)); CREATE TABLE kinds (name varchar(9) PRIMARY KEY);
                INSERT INTO t VALUES (1, 'oak'), (2, 'Oak')""");
        Cli cli = new Cli(folder).withFlow("""
                CREATE MATERIALIZED VIEW v AS SELECT name, count(*) AS n FROM t GROUP BY name;
                CREATE MATERIALIZED VIEW joined AS SELECT t.id FROM t JOIN kinds USING (name)""");
        cli.catchUp(database.url());
        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("name", "Oak", "n", 2));
        assertThat(cli.call("explain", cli.flow(), "--source", database.url()).out())
                .contains("key: name", "key: id", "collations: utf8mb4_");

        database.execute("DELETE FROM t WHERE id = 2");
        cli.catchUp(database.url());
        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("name", "oak", "n", 1));
    }

    @Test
    void literalsIgnoreCaseInADatabaseOfAnotherCharacterSet() throws IOException {
        database.execute(
                "ALTER DATABASE CHARACTER SET latin1; CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)");
        String query = "SELECT min(CASE id WHEN 1 THEN 'apple' ELSE 'Banana' END) AS n FROM t";
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS " + query);
        cli.catchUp(database.url());

        assertThat(column(cli.jsonLines("show", "v")))
                .isEqualTo(database.column(query))
                .containsExactly("apple");
    }

    @Test
    void aDatetimeIsInTheServersZone() throws IOException {
        database.execute("""
                CREATE TABLE t (id int PRIMARY KEY, due datetime, sent timestamp NULL);
                INSERT INTO t VALUES (1, now() - INTERVAL 1 HOUR, '2024-01-02 00:30'), (2, now() + INTERVAL 1 HOUR, '2024-01-01 23:30')""");
        List<String> queries = List.of(
                "SELECT id AS n FROM t WHERE due < now()",
                "SELECT id AS n FROM t WHERE CAST(sent AS date) = '2024-01-02'");
        Cli cli = new Cli(folder)
                .withFlow("CREATE MATERIALIZED VIEW v0 AS " + queries.get(0) + "; CREATE MATERIALIZED VIEW v1 AS "
                        + queries.get(1));
        cli.catchUp(database.url());

        assertThat(column(cli.jsonLines("show", "v0")))
                .isEqualTo(database.column(queries.get(0)))
                .containsExactly("1");
        assertThat(column(cli.jsonLines("show", "v1")))
                .isEqualTo(database.column(queries.get(1)))
                .containsExactly("1");
    }

    @Test
    void theZoneOfTheServersSystemIsFoundByItsClocks() throws IOException {
        try (ScratchMySql server = ScratchMySql.startIn(Map.of("TZ", "Europe/Vienna"), "--default-time-zone=SYSTEM")) {
            ScratchMySql.Database local = server.createDatabase();
            local.execute(
                    "CREATE TABLE t (sent timestamp NULL); INSERT INTO t VALUES ('2024-01-02 00:30'), ('2024-07-02 00:30'), ('1985-09-30 00:30')");
            Cli cli =
                    new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT sent::timestamp::text AS n FROM t");
            cli.catchUp(local.url());

            assertThat(column(cli.jsonLines("show", "v")))
                    .containsExactlyInAnyOrderElementsOf(local.column("SELECT concat(sent) FROM t"));
        }
    }

    private static List<String> column(List<Map<String, Object>> rows) {
        return rows.stream().map(row -> String.valueOf(row.get("n"))).toList();
    }
}
