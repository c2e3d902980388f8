package dev.lockstep.flight.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.internal.type.Type;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Arrow's stock JDBC driver, held to PostgreSQL's with the same rows. */
class JdbcTest {
    private static final String FLOW = """
            CREATE TABLE orders (id int PRIMARY KEY, buyer text NOT NULL, total numeric(8,2), day date, at timestamptz,
                weight float8, paid boolean, tag uuid, seal bytea, sizes int[]);
            CREATE TABLE billing.lines (place bigint, basket smallint, PRIMARY KEY (basket, place));
            CREATE MATERIALIZED VIEW spent AS SELECT buyer, sum(total) AS total, count(*) AS orders FROM orders GROUP BY buyer;
            """;
    private static final Calendar UTC = Calendar.getInstance(TimeZone.getTimeZone("UTC"));

    @TempDir
    static Path folder;

    private static Served served;
    private static Connection postgres;
    private static Connection lockstep;

    @BeforeAll
    static void serve() throws SQLException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute("CREATE SCHEMA billing;" + FLOW.replace("MATERIALIZED ", "") + """
                INSERT INTO orders SELECT n, 'büyer ' || n % 3, nullif(n % 50, 7) / 4.0, date '2024-01-01' + n,
                    timestamptz '2024-01-01Z' + n * interval '1.5 hours 1.25 s', n / 8.0, n % 2 = 0, md5(n::text)::uuid,
                    int4send(n), ARRAY[n, NULL] FROM generate_series(1, 5000) n;
                INSERT INTO billing.lines VALUES (5000000000, 1), (2, 1);
                """);
        postgres = database.connect();
        served = new Served(folder, FLOW);
        for (String table : List.of("orders", "billing.lines")) {
            rows(postgres, "TABLE " + table, ResultSet::getString).forEach(row -> served.insert(table, row.toArray()));
        }
        served.commit().insert("billing.lines", 3, 3).commit().serve(FlightLimits.DEFAULT);
        database.execute("INSERT INTO billing.lines VALUES (3, 3)");
        lockstep = connect("");
    }

    private static Connection connect(String options) throws SQLException {
        return connect(served, options);
    }

    private static Connection connect(Served served, String options) throws SQLException {
        return DriverManager.getConnection("jdbc:arrow-flight-sql://127.0.0.1:" + served.port()
                + "?useEncryption=false&token=" + served.token() + options);
    }

    @AfterAll
    static void stop() throws SQLException {
        lockstep.close();
        postgres.close();
        served.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM orders ORDER BY id DESC",
                "SELECT * FROM spent ORDER BY total",
                "SELECT o.id, l.place AS id, s.orders FROM orders o JOIN spent s USING (buyer) JOIN billing.lines l ON l.basket = o.id ORDER BY 2",
                "SELECT id FROM orders WHERE id < 0"
            })
    void aStatementGivesPostgresqlsRows(String query) throws SQLException {
        assertThat(rows(lockstep, query, JdbcTest::value)).isEqualTo(rows(postgres, query, JdbcTest::value));
    }

    @Test
    void aPreparedStatementGetsNewColumnsAndAnEarlierVersionKeepsItsOwn(@TempDir Path own) throws SQLException {
        try (Served migrated =
                new Served(own, "CREATE TABLE t (id int PRIMARY KEY, n int); CREATE MATERIALIZED VIEW v AS TABLE t")) {
            migrated.insert("t", 1, 7).commit().serve(FlightLimits.DEFAULT);
            try (Connection present = connect(migrated, "");
                    Connection past = connect(migrated, "&lockstep-version=1");
                    PreparedStatement statement = present.prepareStatement("SELECT n FROM v WHERE id = ?")) {
                statement.setInt(1, 1);
                assertThat(onlyValue(statement.executeQuery())).isEqualTo(7);

                migrated.retype("t", "n", Type.BIGINT, 1, 5_000_000_000L);
                assertThat(onlyValue(statement.executeQuery())).isEqualTo(5_000_000_000L);
                migrated.retype("t", "n", Type.TEXT, 1, "seven");
                assertThat(onlyValue(statement.executeQuery())).isEqualTo("seven");
                assertThat(rows(past, "SELECT n + 1 FROM v", ResultSet::getString))
                        .containsExactly(List.of("8"));
            }
        }
    }

    private static Object onlyValue(ResultSet result) throws SQLException {
        try (result) {
            assertThat(result.next()).isTrue();
            return result.getObject(1);
        }
    }

    @Test
    void aPreparedStatementTakesEachTypeOfParameterAgainAndAgain() throws SQLException {
        String query =
                "SELECT id, ?::text AS note FROM orders WHERE id BETWEEN ? AND ? AND buyer<>? AND day > ? AND at < ? "
                        + "AND weight >= ? AND paid = ? AND seal <> ? AND total <> ?::numeric(8,2) ORDER BY id LIMIT ?";
        List<List<List<List<Object>>>> answers = new ArrayList<>();
        for (Connection connection : List.of(postgres, lockstep)) {
            List<List<List<Object>>> runs = new ArrayList<>();
            try (PreparedStatement statement = connection.prepareStatement(query)) {
                for (int run = 0; run < 2; run++) {
                    statement.setString(1, run == 0 ? null : "'; --");
                    statement.setInt(2, 3);
                    statement.setLong(3, 90);
                    statement.setString(4, "büyer " + run);
                    statement.setDate(
                            5, new Date(Instant.parse("2024-01-09T00:00:00Z").toEpochMilli()), UTC);
                    statement.setTimestamp(6, Timestamp.from(Instant.parse("2024-01-03T12:00:50.001Z")), UTC);
                    statement.setDouble(7, run * 2.5);
                    statement.setBoolean(8, true);
                    statement.setBytes(9, new byte[] {0, 0, 0, 26});
                    statement.setBigDecimal(10, new BigDecimal("8.00"));
                    statement.setInt(11, 100 - 97 * run);
                    runs.add(rows(statement.executeQuery(), JdbcTest::value));
                }
            }
            answers.add(runs);
        }
        assertThat(answers.get(1)).isEqualTo(answers.get(0)).noneMatch(List::isEmpty);
    }

    /** The driver shifts a java.sql.Timestamp by the JVM's zone, and tells the server nothing of that zone. */
    @Test
    void anInstantKeepsItsValueInAJvmOfAnotherZone() throws SQLException {
        Instant noon = Instant.parse("2024-01-15T12:00:00Z");
        assertThat(TimeZone.getDefault().getOffset(noon.toEpochMilli())).isNotZero();
        try (PreparedStatement statement = lockstep.prepareStatement(
                "SELECT ?::timestamptz, ?::text::timestamptz, timestamptz '2024-01-15 12:00Z'")) {
            statement.setTimestamp(1, Timestamp.from(noon), UTC);
            statement.setString(2, noon.toString());
            Getter instant = (result, column) -> result.getObject(column, Instant.class);
            assertThat(rows(statement.executeQuery(), instant)).containsExactly(List.of(noon, noon, noon));
        }
    }

    @Test
    void aDateAndATimeWithoutAZoneKeepTheirFields() throws SQLException {
        List<List<Object>> answers = new ArrayList<>();
        for (Connection connection : List.of(postgres, lockstep)) {
            try (PreparedStatement statement =
                    connection.prepareStatement("SELECT ?::date, ?::timestamp, timestamp '2024-01-15 12:00'")) {
                statement.setDate(1, Date.valueOf("2024-01-15"));
                statement.setTimestamp(2, Timestamp.valueOf("2024-01-15 12:00:00"));
                answers.addAll(rows(
                        statement.executeQuery(),
                        (result, column) -> (column == 1
                                        ? result.getDate(column)
                                        : result.getObject(column, LocalDateTime.class))
                                .toString()));
            }
        }
        assertThat(answers.get(1)).isEqualTo(answers.get(0));
    }

    @Test
    void aParameterTooWideForItsColumnIsRefusedAndNotCutDown() throws SQLException {
        try (PreparedStatement statement = lockstep.prepareStatement("SELECT id FROM orders WHERE id = ?")) {
            statement.setLong(1, (1L << 32) + 1);
            assertThatThrownBy(statement::executeQuery).hasStackTraceContaining("out of range");
        }
    }

    @Test
    void aConnectionCanAskForAVersion() throws SQLException {
        String count = "SELECT count(*) FROM lines";
        try (Connection first = connect("&lockstep-version=1");
                Connection early = connect("&lockstep-as-of=1970-01-01T00:00:01Z")) {
            assertThat(rows(first, count, ResultSet::getLong)).containsExactly(List.of(2L));
            assertThat(rows(early, count, ResultSet::getLong)).containsExactly(List.of(2L));
        }
        assertThat(rows(lockstep, count, ResultSet::getLong)).containsExactly(List.of(3L));
    }

    @ParameterizedTest
    @CsvSource({
        "SELECT * FROM odrers, SQL_UNKNOWN_NAME",
        "DELETE FROM orders, a query only reads",
        "SELECT 1 / (id - 4999) FROM orders, DIVISION_BY_ZERO",
        "'SELECT CASE WHEN id = 4999 THEN ''NaN'' ELSE total END::numeric(8,2) FROM orders', cannot hold NaN"
    })
    void anErrorBeforeOrAmongTheRowsIsNeverTakenForTheirEnd(String query, String words) {
        assertThatThrownBy(() -> rows(lockstep, query, JdbcTest::value)).hasStackTraceContaining(words);
    }

    @Test
    void cancellingAStatementEndsItsComputation() throws Exception {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.executeQuery(
                            "SELECT count(*) FROM orders a, orders b, orders c WHERE a.id + b.id < c.id"))
                    .isInstanceOf(SQLException.class);
        }
        Served.patiently()
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(folder.resolve("store/scratch")).isEmptyDirectory());
    }

    @Test
    void theDriverFindsSchemasTablesColumnsAndKeys() throws SQLException {
        DatabaseMetaData ours = lockstep.getMetaData();
        DatabaseMetaData theirs = postgres.getMetaData();
        assertThat(pick(ours.getCatalogs(), "TABLE_CAT")).isEmpty();
        assertThat(pick(ours.getSchemas(), "TABLE_SCHEM")).containsExactly("billing", "public");
        assertThat(pick(ours.getTableTypes(), "TABLE_TYPE")).containsExactly("TABLE", "VIEW");
        assertThat(pick(ours.getTables(null, null, null, null), "TABLE_SCHEM", "TABLE_NAME", "TABLE_TYPE"))
                .containsExactly("billing lines TABLE", "public orders TABLE", "public spent VIEW");
        assertThat(pick(ours.getTables(null, "pub%", "%e_t", new String[] {"VIEW"}), "TABLE_NAME"))
                .containsExactly("spent");
        assertThat(pick(ours.getTables("other", null, null, null), "TABLE_NAME"))
                .isEmpty();

        String[] column = {"TABLE_SCHEM", "COLUMN_NAME", "ORDINAL_POSITION", "IS_NULLABLE"};
        assertThat(pick(ours.getColumns(null, "public", "orders", null), column))
                .isEqualTo(pick(theirs.getColumns(null, "public", "orders", null), column));
        String[] number = {"COLUMN_SIZE", "DECIMAL_DIGITS"};
        assertThat(pick(ours.getColumns(null, "public", "orders", "total"), number))
                .isEqualTo(pick(theirs.getColumns(null, "public", "orders", "total"), number));
        assertThat(pick(ours.getPrimaryKeys(null, "billing", "lines"), "COLUMN_NAME", "KEY_SEQ"))
                .containsExactlyInAnyOrderElementsOf(
                        pick(theirs.getPrimaryKeys(null, "billing", "lines"), "COLUMN_NAME", "KEY_SEQ"));
        assertThat(pick(ours.getPrimaryKeys(null, null, "spent"), "COLUMN_NAME"))
                .containsExactly("buyer");
        assertThat(pick(ours.getImportedKeys(null, null, "orders"), "FK_NAME")).isEmpty();
        assertThat(pick(ours.getExportedKeys(null, null, "orders"), "FK_NAME")).isEmpty();
        assertThat(pick(ours.getCrossReference(null, null, "orders", null, null, "lines"), "FK_NAME"))
                .isEmpty();
    }

    @Test
    void theDriverGetsAnAnswerToEachQuestionAboutTheServer() throws Exception {
        DatabaseMetaData server = lockstep.getMetaData();
        assertThat(server.getDatabaseProductName()).isEqualTo("Lockstep");
        assertThat(server.isReadOnly()).isTrue();
        assertThat(server.supportsFullOuterJoins()).isTrue();
        for (Method question : DatabaseMetaData.class.getDeclaredMethods()) {
            if (question.getParameterCount() == 0 && question.getReturnType().isPrimitive()) {
                assertThat(question.invoke(server)).as(question.getName()).isNotNull();
            }
        }
    }

    private interface Getter {
        Object get(ResultSet rows, int column) throws SQLException;
    }

    /** In a form that both drivers have. Lockstep sends a uuid, and a numeric of open scale, as text. */
    private static Object value(ResultSet rows, int column) throws SQLException {
        if (rows.getMetaData().getColumnName(column).equals("at")) {
            return rows.getObject(column, OffsetDateTime.class).toInstant();
        }
        Object value = rows.getObject(column);
        if (value instanceof java.sql.Array array) {
            return Arrays.asList((Object[]) array.getArray());
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : Objects.toString(value, null);
    }

    private static List<List<Object>> rows(Connection connection, String query, Getter getter) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return rows(statement.executeQuery(query), getter);
        }
    }

    private static List<List<Object>> rows(ResultSet result, Getter getter) throws SQLException {
        try (result) {
            List<List<Object>> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(getter.get(result, column));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    private static List<String> pick(ResultSet result, String... columns) throws SQLException {
        try (result) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> cells = new ArrayList<>();
                for (String column : columns) {
                    cells.add(result.getString(column));
                }
                rows.add(String.join(" ", cells));
            }
            return rows;
        }
    }
}
