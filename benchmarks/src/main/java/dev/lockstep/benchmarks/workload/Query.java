package dev.lockstep.benchmarks.workload;

import java.util.List;
import java.util.Set;

/**
 * A query in SQL that every engine accepts as it stands.
 *
 * @param tables the tables that it reads, in the order in which they are loaded
 * @param key the result columns that identify a result row
 * @param averages the result columns that come from AVG, whose scale differs between engines
 */
public record Query(String name, List<Table> tables, String sql, List<String> key, Set<String> averages) {}
