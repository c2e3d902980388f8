package dev.lockstep.core.plan;

import java.util.List;

/**
 * A view's query.
 *
 * <pre>{@code
 * Table orders = Table.named("orders");
 * Value<String> region = orders.column("region");
 * Value<BigDecimal> total = orders.column("total");
 * engine.activate("revenue", Plan.from(orders).groupBy(region).select(region, total.sum().as("revenue")));
 * }</pre>
 */
public final class Plan {
    private final String sql;

    Plan(String sql) {
        this.sql = sql;
    }

    public static Rows from(Table table) {
        return new Rows(table.sql(), List.of(), List.of(), List.of());
    }

    public Plan unionAll(Plan other) {
        return new Plan(sql + " UNION ALL " + other.sql);
    }

    /** Its result, for another plan to read. */
    public Table as(String alias) {
        return new Table("(" + sql + ")", alias);
    }

    /** The statement that declares it as a view, as a flow would hold it. */
    public String asView(String name) {
        return "CREATE MATERIALIZED VIEW " + Sql.name(name) + " AS " + sql + ";";
    }
}
