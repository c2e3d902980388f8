package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.time.Duration;

/**
 * Counts deleted rows of the catalog, which are all that some DDL leaves once it is undone. No query returns such a row, but the
 * slot keeps it from being vacuumed until the stream has passed its deletion. Until then an index scan still reads its entry, and
 * the session's own statistics count that. With {@code track_counts} off, every count is 0.
 *
 * <p>A count may be too high, since it takes in rows that were deleted somewhat earlier and those of open transactions.
 */
public record DeadCatalogRows(PostgresSession session) {
    /** The server evaluates the terms from left to right, and the subquery only when it gets there. */
    private static final String COUNT = """
            SELECT greatest(0, -pg_stat_get_xact_tuples_returned('%1$s'::regclass) - (SELECT count(*) FROM %2$s)
              + pg_stat_get_xact_tuples_returned('%1$s'::regclass))
            """;

    private static final String FAMILY = """
            FROM (WITH RECURSIVE tree(member) AS (SELECT ?::oid UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = member)
              SELECT array_agg(member) FROM tree) family(parents)""";

    private static final String CHILDREN =
            COUNT.formatted("pg_inherits_parent_index", "pg_inherits WHERE inhparent = ANY (parents)") + FAMILY;

    /** A transaction that adds a child holds one of these locks on the parent until it is visible. */
    private static final String MAY_BE_GAINING_CHILD = """
            SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()
              WHERE relation = ANY (parents) AND granted AND mode IN ('ShareUpdateExclusiveLock', 'AccessExclusiveLock'))
            """ + FAMILY;

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);
    private static final Duration POLL = Duration.ofMillis(20);

    private static final String TRANSIENT_TABLES =
            COUNT.formatted("pg_class_relname_nsp_index", "pg_class WHERE relname = ?::name");

    private static final String PRESENT_SETTINGS = """
            SELECT format('SET enable_seqscan = %s; SET enable_bitmapscan = %s',
              current_setting('enable_seqscan'), current_setting('enable_bitmapscan'))""";

    /** How many partitions or children have lately left a table, at any depth. */
    public long formerChildrenOf(long table) {
        return count(CHILDREN, table);
    }

    /**
     * Whether a table has more former children than its origin knows. A child that is just being added counts as one, so this waits
     * briefly for such a transaction and then counts again. Call it outside a transaction.
     */
    public boolean showLostChildOf(TableOrigin origin, StopSignal stop) {
        Deadline patience = Deadline.after(LONGEST_WAIT);
        int confirmations = 0;
        while (origin.traces().hasFewerFormerChildrenThan(formerChildrenOf(origin.table()))) {
            if (session.holds(MAY_BE_GAINING_CHILD, origin.table()) && !patience.hasPassed()) {
                confirmations = 0;
                stop.pause(POLL);
            } else if (++confirmations == 2) {
                return true;
            }
        }
        return false;
    }

    /** Whether a table was lately rewritten. A rewrite fills a table that is named after it, and then drops that. */
    public boolean showRewriteOf(long table) {
        return count(TRANSIENT_TABLES, "pg_temp_" + table) > 0;
    }

    /** The first scan marks the entries that nobody needs any longer, such as those of a rollback, and the second skips them. */
    private long count(String statement, Object parameter) {
        String restoring = session.queryOne(PRESENT_SETTINGS, row -> row.getString(1));
        session.execute("SET enable_seqscan = off; SET enable_bitmapscan = off");
        session.queryOne(statement, row -> row.getLong(1), parameter);
        long count = session.queryOne(statement, row -> row.getLong(1), parameter);
        session.execute(restoring);
        return count;
    }
}
