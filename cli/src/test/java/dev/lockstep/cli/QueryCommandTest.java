package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries beside one running engine, whose views are plain views in PostgreSQL. */
class QueryCommandTest {
    private static final int LINES = 9000;
    private static final String TABLES = """
            CREATE TABLE customers (id smallint PRIMARY KEY, name text, region text, tags jsonb);
            CREATE TABLE lines (basket int, place bigint, customer smallint, price numeric(8,2), note text, PRIMARY KEY (basket, place));
            CREATE TABLE visits (page text, at timestamptz);
            ALTER TABLE visits REPLICA IDENTITY FULL;
            CREATE TABLE rates (code char(3), since date, rate numeric, PRIMARY KEY (code, since, rate));
            INSERT INTO customers VALUES (1, 'ann', 'north', '{"vip": 1}'), (2, 'bo', NULL, '{}'), (3, 'cy', 'north', NULL), (4, NULL, 'east', '{}');
            INSERT INTO lines SELECT n / 3 - 10, n %% 3, n %% 5, (n * 37 %% 1000) / 4.0, md5(n::text) FROM generate_series(0, %d) n;
            INSERT INTO visits VALUES ('b', '2024-01-01Z'), ('a', NULL), ('b', '2024-01-01Z'), ('', '2023-05-05Z');
            INSERT INTO rates VALUES ('a', '2024-01-01', 2.50), ('a', '2024-02-01', -1), ('ab', '2024-01-01', 10), ('b', '2023-01-01', 'NaN');
            """.formatted(LINES - 1);
    private static final String QUERIED_COLUMNS = """
            CREATE TABLE customers (name text);
            CREATE TABLE lines (customer smallint);
            """;
    private static final String VIEWS = """
            CREATE MATERIALIZED VIEW priced AS SELECT basket, place, price * 2 AS twice, note FROM lines;
            CREATE MATERIALIZED VIEW regions AS SELECT region, count(*) AS n, max(tags::text) AS tags FROM customers GROUP BY region;
            CREATE MATERIALIZED VIEW pages AS SELECT page, at FROM visits;
            CREATE MATERIALIZED VIEW currencies AS SELECT count(*) AS n FROM rates;
            """;

    @TempDir
    static Path folder;

    private static ScratchDatabase database;
    private static Connection postgres;
    private static Cli cli;
    private static Cli.Background engine;

    @BeforeAll
    static void follow() throws IOException, SQLException {
        database = ScratchPostgres.shared().createDatabase();
        database.execute(TABLES + VIEWS.replace("MATERIALIZED ", ""));
        postgres = database.connect();
        cli = new Cli(folder).withFlow(QUERIED_COLUMNS + VIEWS);
        engine = cli.follow(database.url());
        cli.awaitRevision("priced", 0);
        database.execute("""
                UPDATE lines SET price = price + 1 WHERE basket % 7 = 0;
                DELETE FROM lines WHERE basket % 11 = 0 AND place = 1;
                INSERT INTO lines VALUES (700, 5000000000, 1, NULL, 'far');
                """);
        Stream.of("priced", "regions", "pages", "currencies").forEach(view -> cli.awaitRevision(view, 1));
    }

    @AfterAll
    static void stop() throws SQLException {
        postgres.close();
        engine.stop().succeeded();
        cli.call("detach", "--source", database.url()).succeeded();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1 + 1 AS two",
                "SELECT * FROM rates WHERE code = 'a '::text OR code = 'ab'::varchar OR code = ANY ('{\"b  \"}') ORDER BY 1, 2",
                "SELECT * FROM rates WHERE code = 'a' AND since < timestamp '2024-02-01 00:00:01' AND rate > -1.5::float8 ORDER BY 2",
                "SELECT * FROM rates WHERE code = 'a' AND since = timestamptz '2024-01-01 00:00+00' AND rate IN (2.500, 3)",
                "SELECT * FROM rates WHERE (code, since, rate) >= ('b', '2023-01-01', 1e30)",
                "SELECT basket, place FROM lines WHERE basket > 2987.5 OR basket = -9.0 ORDER BY 1, 2",
                "SELECT region FROM regions WHERE region < 'f' OR region IS NULL ORDER BY region LIMIT 1",
                "SELECT * FROM pages WHERE (page, at) > ('', NULL) AND at >= date '2024-01-01' ORDER BY 1",
                "TABLE customers ORDER BY name DESC",
                "SELECT name FROM public.customers ORDER BY region NULLS FIRST, -id",
                "SELECT * FROM visits ORDER BY page, at",
                "SELECT * FROM pages WHERE page = 'b'",
                "SELECT * FROM visits WHERE page >= 'b'",
                "SELECT * FROM currencies",
                "SELECT c.name, r.n FROM customers c LEFT JOIN public.regions r USING (region) ORDER BY c.id",
                "SELECT name, sum(twice), count(*) FROM priced JOIN lines l USING (basket, place) "
                        + "JOIN customers c ON c.id = l.customer GROUP BY name ORDER BY 2",
                "SELECT basket, rank() OVER (ORDER BY price DESC) FROM lines WHERE basket < -7 ORDER BY 2, 1",
                "SELECT note FROM lines ORDER BY price DESC NULLS LAST, note LIMIT 5 OFFSET 2",
                "SELECT a.note, b.note AS other FROM lines a, lines b WHERE a.basket = 1 AND a.place = 0 AND b.basket = 2000 ORDER BY 2",
                "SELECT count(*) FROM lines WHERE basket = 1 OR customer = 2",
                "SELECT count(*) FROM customers c WHERE id = 2 AND NOT EXISTS (SELECT FROM customers WHERE id > c.id + 2)",
                "SELECT id FROM customers WHERE tags ? 'vip' OR tags ?| '{a,b}'",
                "SELECT region FROM regions UNION SELECT page FROM pages ORDER BY 1",
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4) SELECT i FROM n ORDER BY i DESC",
                "SELECT * FROM (SELECT id FROM customers ORDER BY id DESC) sorted",
                "SELECT count(*) FROM customers WHERE now() > '2020-01-01'"
            })
    void givesPostgresqlsRowsInItsOrder(String query) throws SQLException {
        assertThat(cli.jsonLines("query", query + ";")).isNotEmpty().isEqualTo(Json.answer(postgres, query));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            lines   | basket = 700
            lines   | 700 = basket AND place = 5000000000
            lines   | basket BETWEEN -3 AND 2
            lines   | basket > 2985
            lines   | basket = 5000000000
            lines   | basket IN (5, 2900, NULL, 5) AND place >= 1
            lines   | basket = ANY ('{14,22,-10}') AND place IN (0, 1)
            lines   | (basket, place) IN ((1, 1), (2000, 2))
            lines   | (basket, place) > (2987, 1)
            lines   | basket = NULL
            priced  | basket = 700
            priced  | basket IN (-10, 1001, 1002, 2989) AND place < 2
            priced  | basket >= 1500 AND basket < 1510
            priced  | (basket, place) < (-9, 1)
            regions | region IS NULL
            regions | region IS NOT DISTINCT FROM 'east'
            rates   | code = 'a ' AND since = '2024-01-01' AND rate = 2.5
            rates   | code > 'a'
            """)
    void aConditionOnTheKeyReadsOnlyItsRows(String relation, String condition) throws SQLException {
        String query = "SELECT * FROM " + relation + " WHERE " + condition + " ORDER BY 1, 2";
        List<Map<String, Object>> expected = Json.answer(postgres, query);
        assertThat(cli.jsonLines("query", query)).isEqualTo(expected);
        assertThat(rowsRead(query)).isEqualTo(expected.size());
    }

    @Test
    void seeksLoseNoRowOfRandomConditions() throws SQLException {
        Random random = new Random(8);
        for (int round = 0; round < 40; round++) {
            String condition = condition(random, 3);
            String query = Stream.of("lines", "priced")
                    .map(relation -> "SELECT count(*), sum(basket + place) FROM " + relation + " WHERE " + condition)
                    .collect(Collectors.joining(" UNION ALL "));
            assertThat(cli.jsonLines("query", query)).as(condition).isEqualTo(Json.answer(postgres, query));
        }
    }

    @Test
    void twoLongListsAreNotTakenApartForEachOthersValues() throws SQLException {
        String list = IntStream.concat(IntStream.of(1), IntStream.range(2985, 15_000))
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(",", "'{", "}'"));
        String query = "SELECT count(*) FROM lines WHERE basket = ANY (%s) AND place = ANY (%1$s)".formatted(list);

        assertThat(cli.jsonLines("query", query)).isEqualTo(Json.answer(postgres, query));
    }

    private static String condition(Random random, int depth) {
        String operator = List.of("=", "=", "<", "<=", ">", ">=", "<>").get(random.nextInt(7));
        int basket = random.nextInt(8) * 425 - 10;
        return switch (random.nextInt(depth == 0 ? 4 : 9)) {
            case 0 -> "basket " + operator + " " + basket;
            case 1 -> random.nextInt(3) + " " + operator + " place";
            case 2 -> "(basket, place) " + operator + " (" + basket + ", 1)";
            case 3 -> "basket IN (" + basket + ", " + random.nextInt(3000) + ")";
            case 4, 5 -> "(" + condition(random, depth - 1) + " OR " + condition(random, depth - 1) + ")";
            default -> "(" + condition(random, depth - 1) + " AND " + condition(random, depth - 1) + ")";
        };
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT note FROM lines ORDER BY basket, place LIMIT 3 OFFSET 4",
                "SELECT note FROM priced WHERE twice > 400 ORDER BY basket, place LIMIT 3"
            })
    void aLimitInKeyOrderStopsEarly(String query) throws SQLException {
        assertThat(cli.jsonLines("query", query)).isEqualTo(Json.answer(postgres, query));
        assertThat(rowsRead(query)).isLessThan(LINES / 2);
        String reversed = query.replace("BY basket", "BY basket DESC");
        assertThat(cli.jsonLines("query", reversed)).isEqualTo(Json.answer(postgres, reversed));
    }

    private static int rowsRead(String query) {
        Matcher report = Pattern.compile("At version 2: \\d+ rows?, from (\\d+) rows? read")
                .matcher(cli.call("query", query).succeeded().err());
        assertThat(report.find()).isTrue();
        return Integer.parseInt(report.group(1));
    }

    @Test
    void parametersAreValuesAndNeverSql() throws SQLException {
        assertThat(cli.jsonLines(
                        "query",
                        "SELECT id, ?||name AS said FROM customers WHERE id>=? AND tags ? ? LIMIT ?",
                        "--param=' OR true --",
                        "--param=1",
                        "--param=vip",
                        "--param=5"))
                .isEqualTo(Json.answer(
                        postgres, "SELECT id, ''' OR true --' || name AS said FROM customers WHERE tags ? 'vip'"));
        assertThat(cli.jsonLines(
                        "query",
                        "SELECT $2::date + id AS day FROM customers WHERE id IN ($1, $1 + 1)",
                        "--param=2",
                        "--param=2024-02-27"))
                .isEqualTo(Json.answer(
                        postgres,
                        "SELECT '2024-02-27'::date + id AS day FROM customers WHERE id IN (2, 3) ORDER BY 1"));
    }

    @Test
    void columnsMayShareAName() {
        assertThat(cli.call("query", "SELECT 1, 2, 'a' AS x, 'b' AS x", "--format", "csv")
                        .succeeded()
                        .out())
                .isEqualTo("?column?,?column?,x,x\n1,2,a,b\n");
        assertThat(cli.call("query", "SELECT 1 AS x, 2 AS x, 3 AS x_2, 4 AS x", "--format", "json")
                        .succeeded()
                        .out())
                .isEqualTo("{\"x\":1,\"x_3\":2,\"x_2\":3,\"x_4\":4}\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DELETE FROM lines              | SQL_UNSUPPORTED  | only reads
            SELECT 1; SELECT 2             | SQL_SYNTAX       | one statement
            ""                             | SQL_UNSUPPORTED  | starts with SELECT
            SELECT * FROM lnies            | SQL_UNKNOWN_NAME | did you mean
            SELECT * FROM other.lines      | SQL_UNKNOWN_NAME | the tables that it captures
            SELECT ?                       | BAD_ARGUMENT     | takes 1 parameter, and was given 0
            SELECT ?, $1                   | SQL_SYNTAX       | all parameters
            SELECT $0                      | SQL_INVALID      | no parameter $0
            SELECT $99999999999            | SQL_UNSUPPORTED  | 10000 parameters
            SELECT 6 / (id - 3) FROM customers | DIVISION_BY_ZERO | key: (id)=(3)
            """)
    void aBadQueryIsRefusedAndPrintsNothing(String query, ErrorCode code, String words) {
        Cli.Result result = cli.call("query", query).failedWith(code);
        assertThat(result.err()).contains(words).doesNotContain("--replace");
        assertThat(result.out()).isEmpty();
    }

    @Test
    void aResultPastItsBudgetNamesTheLimitAndTheNeed() {
        String query = "SELECT page FROM visits";
        cli.call("query", query, "--query-rows", 4).succeeded();
        Cli.Result rows = cli.call("query", query, "--query-rows", 3).failedWith(ErrorCode.QUERY_TOO_LARGE);
        assertThat(rows.err()).contains("--query-rows", "limit: 3 rows", "need: 4 rows");
        assertThat(rows.out()).isEmpty();

        Cli.Result bytes = cli.call("query", "SELECT repeat('x', 300) FROM visits", "--query-bytes", "1k")
                .failedWith(ErrorCode.QUERY_TOO_LARGE);
        assertThat(bytes.err()).contains("--query-bytes", "limit: 1024 bytes").containsPattern("need: 12\\d\\d bytes");
        assertThat(bytes.out()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT repeat(note, 100000) FROM lines",
                "SELECT count(*) FROM lines WHERE CASE WHEN place > 9 THEN rpad(note, 9000000) > 'a' END",
                "SELECT length(all_notes || basket) FROM lines, (SELECT repeat(min(note), 90000) AS all_notes FROM priced) a"
                        + " WHERE repeat(all_notes, 4) || repeat(all_notes, 3) > note"
            })
    void valuesThatAQueryInflatesCountAsItsMemory(String query) {
        assertThat(cli.call("query", query, "--query-memory", "16m")
                        .failedWith(ErrorCode.QUERY_TOO_LARGE)
                        .err())
                .contains("one batch of rows", "limit: 16777216 bytes", "need: at least");
    }

    @Test
    void largeValuesAreRefusedOnlyIfTheyAreHeldAtOnce() throws SQLException {
        String query =
                "SELECT sum(length(repeat(note, 70))) FROM lines WHERE repeat(note, 9) <> ALL (string_to_array(repeat('a,', 40), ','))";
        assertThat(cli.jsonLines("query", query, "--query-memory", "1m")).isEqualTo(Json.answer(postgres, query));

        assertThat(cli.call("query", "SELECT 1" + ", repeat('x', 16000000)".repeat(1000))
                        .failedWith(ErrorCode.QUERY_TOO_LARGE)
                        .err())
                .contains("constants are too large");
    }

    @Test
    void stateBeyondMemorySpillsUpToItsBudgetAndLeavesNothingBehind() throws SQLException, IOException {
        String query = "SELECT count(*) FROM lines a JOIN lines b ON repeat(a.note, 4) = repeat(b.note, 4)";
        List<Path> before = leftovers();
        assertThat(cli.jsonLines("query", query, "--query-memory", "1m")).isEqualTo(Json.answer(postgres, query));
        assertThat(cli.call("query", query, "--query-memory", "1m", "--query-spill", "64k")
                        .failedWith(ErrorCode.QUERY_TOO_LARGE)
                        .err())
                .contains(
                        "limit: 1048576 bytes of memory and 65536 on disk",
                        "need: 1048576 bytes of memory and at least");
        assertThat(before).containsAll(leftovers());
    }

    private static List<Path> leftovers() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            return files.filter(file -> file.getFileName().toString().startsWith("lockstep-query"))
                    .toList();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*) FROM lines a, lines b, lines c WHERE a.note < b.note AND b.note < c.note",
                "SELECT i FROM generate_series(1, 100000) i, generate_series(i, 100000) j WHERE i + j = 0"
            })
    void aQueryThatWouldTakeHoursEndsAtItsTimeOrWhenStopped(String query) {
        assertThat(cli.call("query", query, "--query-time", "100ms")
                        .failedWith(ErrorCode.QUERY_TIMED_OUT)
                        .err())
                .contains("limit: 100 ms", "need: more than");
        cli.inBackground("query", query).stop().failedWith(ErrorCode.QUERY_CANCELLED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"--query-rows=0", "--query-bytes=0k", "--query-memory=1k", "--query-time=0s", "--query-time=soon"
            })
    void aBudgetThatMakesNoSenseIsRefused(String option) {
        cli.call("query", "SELECT 1", option).failedWith(ErrorCode.BAD_ARGUMENT);
    }
}
