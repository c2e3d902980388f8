package dev.lockstep.operators.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.DatabaseLocale;
import dev.lockstep.sql.internal.Scripts;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** PostgreSQL with tables.sql loaded, which says what each query means. */
public final class Oracle implements AutoCloseable {
    private final Connection connection;
    private final DatabaseLocale locale;
    private String zone = "UTC";

    public Oracle() throws SQLException {
        this(DatabaseLocale.UNICODE);
    }

    public Oracle(DatabaseLocale locale) throws SQLException {
        this.locale = locale;
        ScratchDatabase database = ScratchPostgres.shared().createDatabase(locale.options);
        database.execute(Scripts.read("tables.sql"));
        connection = database.connect();
        // Compiling a query takes far longer than running it on a few rows.
        execute("SET jit = off");
    }

    public void setZone(String newZone) throws SQLException {
        execute("SET timezone = '" + newZone + "'");
        zone = newZone;
    }

    public Zone zone() {
        return Zone.ofSetting(zone);
    }

    /** Lockstep's plan for a query, in the oracle's zone and collation. */
    public Query plan(String query) {
        return Scripts.plan(query, locale, zone);
    }

    @Override
    public String toString() {
        return locale + " in " + zone;
    }

    /** A result: each column as its name and type, and each row as text, in sorted order. */
    public record Answer(List<String> columns, List<String> rows) {}

    /** PostgreSQL's answer to a query as a view, or its error. */
    public Answer answer(String query) throws SQLException {
        List<List<String>> columns = describe(query);
        String asText = columns.stream().map(column -> column.get(2) + "::text").collect(Collectors.joining(", "));
        return new Answer(
                columns.stream()
                        .map(column -> column.get(0) + " " + shortName(column.get(1)))
                        .toList(),
                rows("SELECT " + asText + " FROM v").stream()
                        .map(List::toString)
                        .sorted()
                        .toList());
    }

    /** Whether PostgreSQL has an answer to a query. */
    public boolean accepts(String query) {
        try {
            answer(query);
            return true;
        } catch (SQLException refusal) {
            return false;
        }
    }

    /** Lockstep's answer in the same form. */
    public Answer answer(Query query) {
        try (Execution execution = new Execution(query)) {
            return new Answer(columnsOf(query), execution.backfill(this::rowsOf, Integer.MAX_VALUE));
        }
    }

    public static List<String> columnsOf(Query query) {
        return query.schema().columns().stream()
                .map(column -> column.name() + " " + column.type())
                .toList();
    }

    public List<String> columnsOf(String query) throws SQLException {
        return describe(query).stream()
                .map(column -> column.get(0) + " " + shortName(column.get(1)))
                .toList();
    }

    /** Makes the query the view {@code v}, and gives each column's name, type and quoted name. */
    private List<List<String>> describe(String query) throws SQLException {
        execute("DROP VIEW IF EXISTS v");
        execute("CREATE VIEW v AS " + query);
        return rows("SELECT attname, format_type(atttypid, atttypmod), quote_ident(attname)"
                + " FROM pg_attribute WHERE attrelid = 'v'::regclass ORDER BY attnum");
    }

    /** The rows of a FROM item as an answer has them. */
    public List<String> sortedRows(Schema schema, String from) throws SQLException {
        return texts(schema, from).stream().map(List::toString).sorted().toList();
    }

    private List<List<String>> texts(Schema schema, String from) throws SQLException {
        return rows("SELECT "
                + schema.names().stream().map(name -> '"' + name + "\"::text").collect(Collectors.joining(", "))
                + " FROM " + from);
    }

    /** Checks the key and the columns that are never null against the rows of the last query answered. */
    public void assertBorneOut(Schema schema, String query) throws SQLException {
        for (Column column : schema.columns()) {
            if (!column.nullable()) {
                assertThat(rows("SELECT FROM v WHERE \"" + column.name() + "\" IS NULL"))
                        .as("nulls in %s of %s", column.name(), query)
                        .isEmpty();
            }
        }
        if (schema.key().isPresent()) {
            String key = schema.key().get().stream()
                    .map(i -> ", \"" + schema.names().get(i) + '"')
                    .collect(Collectors.joining());
            assertThat(rows("SELECT FROM v GROUP BY ()" + key + " HAVING count(*) > 1"))
                    .as("repeats of the key (%s) in %s", key, query)
                    .isEmpty();
        }
    }

    /** Lockstep's name for a type. To it, a varchar without a length is text. */
    public static String shortName(String type) {
        return type.replaceFirst("^character varying$", "text")
                .replace("character varying", "varchar")
                .replaceFirst("^character\\(", "char(")
                .replace(" without time zone", "")
                .replaceFirst("^timestamp(.*) with time zone", "timestamptz$1");
    }

    private List<Change> rowsOf(Relation table) {
        return table.equals(ClockRelation.RELATION)
                ? List.of(Change.of(ClockRelation.rowAt(Instant.EPOCH), 1))
                : rowsOf(table.name().toString(), table.schema());
    }

    /** A table's rows, as insertions. */
    public List<Change> rowsOf(String table, Schema schema) {
        try {
            return texts(schema, table).stream()
                    .map(row -> IntStream.range(0, row.size())
                            .mapToObj(i ->
                                    row.get(i) == null || schema.types().get(i).kind() == Kind.OTHER
                                            ? null
                                            : value(schema.types().get(i), row.get(i)))
                            .toList())
                    .map(values -> Change.of(RowWriter.rowOf(values), 1))
                    .toList();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The cast to text has dropped the blanks of a char(n), which fitting puts back. */
    private static Object value(Type type, String text) {
        return type.fit(TextForm.parse(type.plain(), text));
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    public List<List<String>> rows(String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                String[] row = new String[result.getMetaData().getColumnCount()];
                for (int i = 0; i < row.length; i++) {
                    row[i] = result.getString(i + 1);
                }
                rows.add(Arrays.asList(row));
            }
            return rows;
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
