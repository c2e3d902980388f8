package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.trino.tpch.TpchColumnType;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.postgresql.PGConnection;

/** TPC-H's tables and queries, from the generator's library, and seeded transactions on all eight tables. */
public final class Tpch {
    public static final int QUERIES = 22;

    private static final double SCALE_FACTOR = 0.003;

    private static final Map<String, String> KEYS = new TreeMap<>(Map.of(
            "region", "r_regionkey",
            "nation", "n_nationkey",
            "supplier", "s_suppkey",
            "customer", "c_custkey",
            "part", "p_partkey",
            "partsupp", "ps_partkey, ps_suppkey",
            "orders", "o_orderkey",
            "lineitem", "l_orderkey, l_linenumber"));

    /** Each is a table and an assignment. They lean towards what the queries ask for, which a small scale has too little of. */
    private static final List<String> EDITS = List.of(
            "region SET r_name = (ARRAY['EUROPE', 'ASIA', 'AMERICA'])[1 + floor(random() * 3)]",
            "nation SET n_regionkey = floor(random() * 5)",
            "supplier SET s_nationkey = (ARRAY[2, 3, 6, 7, 8, 20])[1 + floor(random() * 6)], s_acctbal = s_acctbal + 1",
            "supplier SET s_comment = 'Customer has Complaints'",
            "customer SET c_nationkey = 6 + floor(random() * 3), c_acctbal = random() * 9999, c_mktsegment = 'BUILDING'",
            "part SET p_brand = 'Brand#23', p_container = 'MED BOX', p_size = 5, p_name = 'forest green ' || p_partkey",
            "part SET p_size = 15, p_type = (ARRAY['LARGE BRASS', 'ECONOMY ANODIZED STEEL'])[1 + floor(random() * 2)]",
            "partsupp SET ps_availqty = random() * 9999, ps_supplycost = random() * 1000",
            "orders SET o_orderdate = o_orderdate + 30, o_orderstatus = 'F', o_totalprice = o_totalprice + 1",
            "lineitem SET l_quantity = 1 + floor(random() * 250), l_shipdate = l_shipdate - 20, l_discount = 0.06",
            "lineitem SET l_shipmode = 'AIR', l_shipinstruct = 'DELIVER IN PERSON', l_receiptdate = l_receiptdate + 9");

    private Tpch() {}

    /** Query 15 comes as a view and a query on it. */
    public static String query(int number) throws IOException {
        try (InputStream file = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
            return new String(file.readAllBytes(), UTF_8)
                    .replaceAll("--.*", "")
                    .replaceFirst("(?s)CREATE OR REPLACE VIEW revenue AS(.*?);", "WITH revenue AS ($1)")
                    .replace(";", "");
        }
    }

    /** Each table gets a twin, in which its deleted rows wait to be inserted again. */
    public static void load(Connection database) throws SQLException, IOException {
        try (Statement statement = database.createStatement()) {
            for (TpchTable<?> table : TpchTable.getTables()) {
                String name = table.getTableName();
                String columns = columnsOf(table);
                statement.execute("CREATE TABLE %1$s (%2$s, PRIMARY KEY (%3$s)); CREATE TABLE gone_%1$s (%2$s)"
                        .formatted(name, columns, KEYS.get(name)));
                StringBuilder lines = new StringBuilder();
                table.createGenerator(SCALE_FACTOR, 1, 1)
                        .forEach(row -> lines.append(row.toLine().replaceFirst("\\|$", "\n")));
                database.unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn(
                                "COPY gone_" + name + " FROM STDIN (DELIMITER '|')",
                                new StringReader(lines.toString()));
                statement.execute(restore(name));
            }
            statement.execute(
                    "CREATE INDEX ON lineitem (l_partkey); CREATE INDEX ON orders (o_custkey); ANALYZE; SET jit = off; SELECT setseed(0.5)");
        }
    }

    /** The tables as a flow declares them. */
    public static String declarations() {
        return TpchTable.getTables().stream()
                .map(table -> "CREATE TABLE %s (%s, PRIMARY KEY (%s));\n"
                        .formatted(table.getTableName(), columnsOf(table), KEYS.get(table.getTableName())))
                .collect(joining());
    }

    private static String columnsOf(TpchTable<?> table) {
        return table.getColumns().stream()
                .map(column -> column.getColumnName() + " " + typeOf(column.getType()))
                .collect(joining(", "));
    }

    private static String typeOf(TpchColumnType type) {
        return switch (type.getBase()) {
            case IDENTIFIER -> "bigint";
            case INTEGER -> "integer";
            case DATE -> "date";
            case DOUBLE -> "numeric(12,2)";
            case VARCHAR -> "varchar(" + type.getPrecision().orElseThrow() + ")";
        };
    }

    /** Deletes from one table, inserts what the last transaction deleted from another, and updates some. */
    public static String transaction(int number) {
        List<String> tables = List.copyOf(KEYS.keySet());
        StringBuilder sql = new StringBuilder(restore(tables.get((number + tables.size() - 1) % tables.size())));
        String shrinking = tables.get(number % tables.size());
        sql.append("; WITH gone AS (DELETE FROM %1$s WHERE %2$s RETURNING *) INSERT INTO gone_%1$s TABLE gone"
                .formatted(shrinking, some(shrinking)));
        for (int i = 0; i < 4; i++) {
            String edit = EDITS.get((4 * number + i) % EDITS.size());
            sql.append("; UPDATE ").append(edit).append(" WHERE ").append(some(edit.substring(0, edit.indexOf(' '))));
        }
        return sql.toString();
    }

    private static String some(String table) {
        return "ctid = ANY (ARRAY(SELECT ctid FROM %1$s ORDER BY random() LIMIT (SELECT 1 + sqrt(count(*)) / 2 FROM %1$s)))"
                .formatted(table);
    }

    private static String restore(String table) {
        return "WITH back AS (DELETE FROM gone_%1$s RETURNING *) INSERT INTO %1$s TABLE back ON CONFLICT DO NOTHING"
                .formatted(table);
    }
}
