package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.Map;
import java.util.function.Supplier;

/** Has the planner read the catalog in one way, for the queries that learn from what a scan has touched. */
enum ScanMethod {
    /** It also marks the index entries that nobody needs any longer, such as those of a rollback, and later scans skip those. */
    INDEX("on", "off", "0.01"),

    /** Rows are so dear that the planner intersects the bitmaps of all the indexes that it can use. */
    BITMAPS("off", "on", "1000000");

    private static final String SETTING =
            "SELECT current_setting(name), set_config(name, value, false) FROM unnest(?::text[], ?::text[]) settings(name, value)";

    @SuppressWarnings("ImmutableEnumChecker") // It comes from Map.of.
    private final Map<String, String> settings;

    ScanMethod(String indexScans, String bitmapScans, String rowCost) {
        settings = Map.of(
                "enable_seqscan",
                "off",
                "enable_indexscan",
                indexScans,
                "enable_bitmapscan",
                bitmapScans,
                "cpu_tuple_cost",
                rowCost,
                "max_parallel_workers_per_gather",
                "0",
                "jit",
                "off");
    }

    <T> T in(PostgresSession session, Supplier<T> queries) {
        String[] usual = set(session, settings.values().toArray(String[]::new));
        T result = queries.get();
        set(session, usual);
        return result;
    }

    /** Gives the values that it replaces. */
    private String[] set(PostgresSession session, String[] values) {
        return session.query(SETTING, row -> row.getString(1), settings.keySet().toArray(String[]::new), values)
                .toArray(String[]::new);
    }
}
