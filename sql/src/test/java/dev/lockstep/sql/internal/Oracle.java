package dev.lockstep.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.operators.internal.plan.Query;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** PostgreSQL with tables.sql loaded, which says what each query means. */
final class Oracle implements AutoCloseable {
    private final Connection connection;

    Oracle() throws SQLException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute(Scripts.read("tables.sql"));
        connection = database.connect();
    }

    /** A result: each column as its name and type, and each row as text, in sorted order. */
    record Answer(List<String> columns, List<String> rows) {}

    /** PostgreSQL's answer to a query as a view, or its error. */
    Answer answer(String query) throws SQLException {
        execute("DROP VIEW IF EXISTS v");
        execute("CREATE VIEW v AS " + query);
        List<List<String>> columns = rows("SELECT attname, format_type(atttypid, atttypmod), quote_ident(attname)"
                + " FROM pg_attribute WHERE attrelid = 'v'::regclass ORDER BY attnum");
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

    /** Lockstep's answer in the same form. */
    Answer answer(Query query) {
        List<Column> columns = query.schema().columns();
        List<String> rows = new NaiveExecution(this::scan)
                .rows(query.plan()).stream()
                        .map(row -> row.stream().map(Oracle::text).toList().toString())
                        .sorted()
                        .toList();
        return new Answer(
                columns.stream()
                        .map(column -> column.name() + " " + column.type())
                        .toList(),
                rows);
    }

    /** Checks the key and the columns that are never null against the rows of the last query answered. */
    void assertBorneOut(Schema schema, String query) throws SQLException {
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
    static String shortName(String type) {
        return type.replaceFirst("^character varying$", "text")
                .replace("character varying", "varchar")
                .replaceFirst("^character\\(", "char(")
                .replace(" without time zone", "")
                .replaceFirst("^timestamp(.*) with time zone", "timestamptz$1");
    }

    private static String text(Expression.Literal cell) {
        return cell.value() == null ? null : TextForm.format(cell.type(), cell.value());
    }

    private List<List<Expression.Literal>> scan(Plan.Scan scan) {
        List<Type> types = scan.types();
        String columns =
                scan.labels().stream().map(name -> '"' + name + "\"::text").collect(Collectors.joining(", "));
        try {
            return rows("SELECT " + columns + " FROM " + scan.relation().name()).stream()
                    .map(row -> IntStream.range(0, types.size())
                            .mapToObj(i -> cell(row.get(i), types.get(i)))
                            .toList())
                    .toList();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Expression.Literal cell(String text, Type type) {
        assertThat(type.kind()).isNotEqualTo(Kind.OTHER);
        return Expression.Literal.of(text == null ? null : TextForm.parse(type.plain(), text), type);
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    List<List<String>> rows(String sql) throws SQLException {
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
