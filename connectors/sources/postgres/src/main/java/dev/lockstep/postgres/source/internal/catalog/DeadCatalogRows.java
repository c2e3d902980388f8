package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Counts deleted rows of the catalog, which are all that some DDL leaves once it is undone. No query returns such a row, but the
 * slot keeps it from being vacuumed until the stream has passed its deletion. Until then an index scan still reads its entry, and
 * the session's own statistics count that, which is why {@code track_counts} must be on.
 *
 * <p>A count may be too high, since it takes in rows that were deleted somewhat earlier and those of open transactions.
 */
public record DeadCatalogRows(PostgresSession session) {
    /** The server evaluates the terms from left to right, and the subquery only when it gets there. */
    private static final String COUNT = """
            SELECT greatest(0, -pg_stat_get_xact_tuples_returned('%1$s'::regclass) - (SELECT count(*) FROM %2$s)
              + pg_stat_get_xact_tuples_returned('%1$s'::regclass))
            """;

    private static final String TREE =
            "WITH RECURSIVE tree(member) AS (SELECT ?::oid UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = member) ";

    private static final String FAMILY = "FROM (" + TREE + "SELECT array_agg(member) FROM tree) family(parents)";

    private static final String PARENTS = TREE
            + "SELECT oid FROM tree JOIN pg_class ON oid = member WHERE relkind = 'p' OR oid = ?::oid ORDER BY oid";

    private static final String BY_PARENT =
            COUNT.formatted("pg_inherits_parent_index", "pg_inherits WHERE inhparent = ANY (parents)") + FAMILY;

    private static final String BY_CHILD =
            COUNT.formatted("pg_inherits_relid_seqno_index", "pg_inherits WHERE inhrelid BETWEEN first AND last")
                    + "FROM unnest(?::oid[], ?::oid[]) ranges(first, last)";

    /**
     * Picks the children that share a row with one of the parents, by intersecting the two indexes as {@link NameHistory} does. A
     * plan that uses only one of them picks too many, and never too few.
     */
    private static final String SHARING_A_ROW = """
            SELECT child, -pg_stat_get_xact_blocks_fetched('pg_inherits'::regclass) + (SELECT 0 * count(xmin) FROM pg_inherits
                WHERE (inhparent BETWEEN parent AND parent OR inhparent < no_oid OR inhparent <= no_oid)
                  AND (inhrelid BETWEEN child AND child OR inhrelid < no_oid OR inhrelid <= no_oid))
              + pg_stat_get_xact_blocks_fetched('pg_inherits'::regclass) > 0
            FROM unnest(?::oid[]) parent, unnest(?::oid[]) child, LATERAL (SELECT (0 * child::bigint)::oid OFFSET 0) bounds(no_oid)""";

    /**
     * A partition's stamp is that of its row in {@code pg_inherits}, since its columns also change with its parent's. Any other
     * table's comes from its columns, which attaching and detaching both write. A table that the snapshot lacks has been dropped and
     * gets 0, unless it is locked or the latest catalog has it: then it is just being created, and is left out.
     */
    private static final String STAMPS = """
            SELECT child, coalesce(
              (SELECT i.xmin::text::bigint FROM pg_inherits i JOIN pg_class c ON c.oid = inhrelid AND relispartition WHERE inhrelid = child),
              (SELECT sum(xmin::text::bigint) FROM pg_attribute WHERE attrelid = child), 0)
            FROM unnest(?::oid[]) child
            WHERE EXISTS (SELECT FROM pg_class WHERE oid = child) OR CASE
              WHEN child IN (SELECT relation FROM pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()
                             WHERE granted AND mode = 'AccessExclusiveLock') THEN false
              ELSE pg_table_is_visible(child) IS NULL END""";

    /** A transaction that adds a child holds one of these locks on the parent until it is visible. */
    private static final String MAY_BE_GAINING_CHILD = """
            SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()
              WHERE relation = ANY (parents) AND granted AND mode IN ('ShareUpdateExclusiveLock', 'AccessExclusiveLock'))
            """ + FAMILY;

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);
    private static final Duration POLL = Duration.ofMillis(20);

    private static final String TRANSIENT_TABLES =
            COUNT.formatted("pg_class_relname_nsp_index", "pg_class WHERE relname = ?::name");

    private static final String SCHEMAS =
            COUNT.formatted("pg_namespace_nspname_index", "pg_namespace WHERE nspname = ?::name");

    /**
     * A table's former children.
     *
     * @param stamps see {@link #formerChildrenOf}
     * @param isLoss whether one of them came and went unseen
     */
    public record Children(Map<Long, Long> stamps, boolean isLoss) {}

    /** A table, and those of its partitions that are partitioned in turn. */
    public List<Long> parentsIn(long table) {
        return session.query(PARENTS, row -> row.getLong(1), table, table);
    }

    /** By OID, the tables that may lately have left a table, at any depth. A stamp changes when its table is attached or dropped. */
    public Map<Long, Long> formerChildrenOf(long table) {
        Map<Long, Long> stamps = new HashMap<>();
        if (count(BY_PARENT, table) > 0) {
            Set<Long> ofAnyParent =
                    ScanMethod.INDEX.in(session, () -> IndexRange.OIDS.search(this::withFormerChildren));
            Set<Long> children = sharingARow(parentsIn(table), ofAnyParent);
            session.query(STAMPS, row -> Map.entry(row.getLong(1), row.getLong(2)), PostgresSession.array(children))
                    .forEach(child -> stamps.put(child.getKey(), child.getValue()));
        }
        return stamps;
    }

    private Set<Long> sharingARow(List<Long> parents, Set<Long> children) {
        List<Map.Entry<Long, Boolean>> answers = ScanMethod.BITMAPS.in(
                session,
                () -> session.query(
                        SHARING_A_ROW,
                        row -> Map.entry(row.getLong(1), row.getBoolean(2)),
                        PostgresSession.array(parents),
                        PostgresSession.array(children)));
        return answers.stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private List<IndexRange> withFormerChildren(List<IndexRange> ranges) {
        List<Long> counts = session.query(
                BY_CHILD,
                row -> row.getLong(1),
                PostgresSession.array(ranges.stream().map(IndexRange::first).toList()),
                PostgresSession.array(ranges.stream().map(IndexRange::last).toList()));
        return IntStream.range(0, ranges.size())
                .filter(index -> counts.get(index) > 0)
                .mapToObj(ranges::get)
                .toList();
    }

    /**
     * Compares a table's former children with those that its origin knows. A table that is just being attached looks like one, so
     * this waits briefly for such a transaction and then looks again. Call it outside a transaction.
     */
    public Children compareChildrenWith(TableOrigin origin, StopSignal stop) {
        Map<Long, Long> known = origin.traces().formerChildren().stamps();
        Deadline patience = Deadline.after(LONGEST_WAIT);
        int confirmations = 0;
        while (true) {
            Map<Long, Long> stamps = formerChildrenOf(origin.table());
            if (known.entrySet().containsAll(stamps.entrySet())) {
                return new Children(stamps, false);
            }
            if (session.holds(MAY_BE_GAINING_CHILD, origin.table()) && !patience.hasPassed()) {
                confirmations = 0;
                stop.pause(POLL);
            } else if (++confirmations == 2) {
                return new Children(stamps, true);
            }
        }
    }

    /** Whether a table was lately rewritten. A rewrite fills a table that is named after it, and then drops that. */
    public boolean showRewriteOf(long table) {
        return count(TRANSIENT_TABLES, "pg_temp_" + table) > 0;
    }

    /**
     * Whether two schemas have lately given up a name. A GRANT also leaves an entry when it moves the schema's row to another page,
     * so the entries must not all be those of one schema.
     */
    public boolean showSwapOfSchema(String name) {
        return count(SCHEMAS, name) > 1
                && NameScope.ofSchemas(session).history().holdersOf(name).size() != 1;
    }

    /** The first scan marks the entries that nobody needs any longer, and the second skips them. */
    private long count(String statement, Object parameter) {
        return ScanMethod.INDEX.in(session, () -> {
            session.queryOne(statement, row -> row.getLong(1), parameter);
            return session.queryOne(statement, row -> row.getLong(1), parameter);
        });
    }
}
