package dev.lockstep.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The TPC-H queries besides Q1 and Q3, from the generator's library, without their final ORDER BY and LIMIT. */
public final class OtherTpchQueries {
    /** From the library's dialect into what both engines read. Flink joins in the written order, so that must avoid cross products. */
    private static final List<Map.Entry<String, String>> RESPELLINGS = List.of(
            Map.entry("--.*", ""),
            Map.entry("(?s)CREATE OR REPLACE VIEW revenue AS(.*?);", "WITH revenue AS ($1)"),
            Map.entry("(?s)ORDER BY.*", ""),
            Map.entry("decimal '([\\d.]+)'", "$1"),
            Map.entry("date\\(('[\\d-]+')\\)", "DATE $1"),
            Map.entry("AS value", "AS stock_value"),
            Map.entry("(substr\\(c_phone, 1, 2\\)) AS", "COALESCE($1, '') AS"),
            Map.entry("(o_totalprice,\\s*sum\\(l_quantity\\))", "$1 AS quantity"),
            Map.entry("part,\\s*supplier,\\s*(partsupp|lineitem),", "part, $1, supplier,"));

    private static final Set<String> QUOTIENTS = Set.of("mkt_share", "promo_revenue", "avg_yearly");

    public static final List<Query> ALL = List.of(
            query(2, "p_partkey", "s_name"),
            query(4, "o_orderpriority"),
            query(5, "n_name"),
            query(6),
            query(7, "supp_nation", "cust_nation", "l_year"),
            query(8, "o_year"),
            query(9, "nation", "o_year"),
            query(10, "c_custkey", "c_name", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment"),
            query(11, "ps_partkey"),
            query(12, "l_shipmode"),
            query(13, "c_count"),
            query(14),
            query(15, "s_suppkey"),
            query(16, "p_brand", "p_type", "p_size"),
            query(17),
            query(18, "c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice"),
            query(19),
            query(20, "s_name"),
            query(21, "s_name"),
            query(22, "cntrycode"));

    private OtherTpchQueries() {}

    private static Query query(int number, String... key) {
        String sql = textOf(number);
        List<Table> tables = TpchTables.ALL.stream()
                .filter(table -> Pattern.compile("(?<!AS )\\b" + table.name() + "\\b")
                        .matcher(sql)
                        .find())
                .toList();
        return new Query("q" + number, tables, sql, List.of(key), QUOTIENTS);
    }

    private static String textOf(int number) {
        try (InputStream file = requireNonNull(TpchTable.class.getResourceAsStream("queries/q" + number + ".sql"))) {
            String sql = new String(file.readAllBytes(), UTF_8);
            for (Map.Entry<String, String> respelling : RESPELLINGS) {
                sql = sql.replaceAll(respelling.getKey(), respelling.getValue());
            }
            return sql.replace(";", "").strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
