package dev.lockstep.benchmarks.workload;

import static dev.lockstep.benchmarks.workload.TpchTables.CUSTOMER;
import static dev.lockstep.benchmarks.workload.TpchTables.LINEITEM;
import static dev.lockstep.benchmarks.workload.TpchTables.ORDERS;

import java.util.List;
import java.util.Set;

/** The queries on TPC-H's tables. A view is unordered, so they have no ORDER BY and no LIMIT. */
public final class TpchQueries {
    public static final Query Q1 = new Query(
            "q1",
            List.of(LINEITEM),
            """
            SELECT l_returnflag, l_linestatus,
                   SUM(l_quantity) AS sum_qty,
                   SUM(l_extendedprice) AS sum_base_price,
                   SUM(l_extendedprice * (1 - l_discount)) AS sum_disc_price,
                   SUM(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS sum_charge,
                   AVG(l_quantity) AS avg_qty,
                   AVG(l_extendedprice) AS avg_price,
                   AVG(l_discount) AS avg_disc,
                   COUNT(*) AS count_order
            FROM lineitem
            WHERE l_shipdate <= DATE '1998-09-02'
            GROUP BY l_returnflag, l_linestatus""",
            List.of("l_returnflag", "l_linestatus"),
            Set.of("avg_qty", "avg_price", "avg_disc"));

    public static final Query Q3 = new Query(
            "q3",
            List.of(CUSTOMER, ORDERS, LINEITEM),
            """
            SELECT l_orderkey, SUM(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate, o_shippriority
            FROM customer, orders, lineitem
            WHERE c_mktsegment = 'BUILDING'
              AND c_custkey = o_custkey
              AND l_orderkey = o_orderkey
              AND o_orderdate < DATE '1995-03-15'
              AND l_shipdate > DATE '1995-03-15'
            GROUP BY l_orderkey, o_orderdate, o_shippriority""",
            List.of("l_orderkey", "o_orderdate", "o_shippriority"),
            Set.of());

    private static final Query COUNT_DISTINCT =
            new Query("count_distinct", List.of(LINEITEM), """
            SELECT l_shipmode, COUNT(DISTINCT l_partkey) AS parts
            FROM lineitem
            GROUP BY l_shipmode""", List.of("l_shipmode"), Set.of());

    /** Every row of both tables stays in the join's state, with its widest column. */
    public static final Query WIDE_JOIN =
            new Query("wide_join", List.of(ORDERS, LINEITEM), """
        SELECT o_orderpriority, l_shipmode, MAX(o_orderstatus) AS status,
          SUM(CASE WHEN l_comment < o_comment OR l_shipdate < o_orderdate THEN l_extendedprice ELSE o_totalprice END) AS amount
        FROM orders JOIN lineitem ON l_orderkey = o_orderkey
        GROUP BY o_orderpriority, l_shipmode""", List.of("o_orderpriority", "l_shipmode"), Set.of());

    public static final List<Query> HEADLINE = List.of(Q1, Q3, COUNT_DISTINCT);

    private TpchQueries() {}
}
