package dev.lockstep.benchmarks.workload;

import java.util.List;
import java.util.Set;

/**
 * A query in SQL that every engine accepts as it stands.
 *
 * @param tables the tables that it reads, in the order in which they are loaded
 * @param key the result columns that identify a result row, or none if there is one row
 * @param averages the result columns that come from AVG or a division, whose scale differs between engines
 */
public record Query(String name, List<Table> tables, String sql, List<String> key, Set<String> averages) {
    /** The tables and the view, as Lockstep takes them. */
    public String flow() {
        StringBuilder flow = new StringBuilder();
        for (Table table : tables) {
            flow.append("CREATE TABLE %s (\n%s\n);\n\n".formatted(table.name(), table.definition()));
        }
        return flow + "CREATE MATERIALIZED VIEW %s AS\n%s;\n".formatted(name, sql);
    }
}
