package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A table that holds rows of a partitioned one, at any depth. The log names it, and not its parent.
 *
 * @param stamp tells this time that it is attached from any other, and is never 0
 * @param path the OIDs of the tables from the root's child down to itself
 * @param lastAttached the lowest of them that may have been attached after its creation, or 0
 * @param hasFirstToast whether it is known to have the TOAST table that it was created with, which SET LOGGED would have replaced
 * @param key the columns of its replica identity index, or else of its primary key
 */
public record Partition(
        long oid,
        String sqlName,
        long stamp,
        List<Long> path,
        long lastAttached,
        boolean isForeign,
        boolean isLogged,
        boolean hasFirstToast,
        TableDefinition.Identity identity,
        Set<String> key) {
    /**
     * Whether the column {@code a} still has the catalog entry with which its table was created. Attaching or detaching a table
     * writes new entries for all of its columns, and none for its system columns.
     */
    public static final String HAS_FIRST_ENTRY = """
            EXISTS (SELECT FROM pg_attribute s WHERE s.attrelid = a.attrelid AND s.attnum = -1
                    AND s.xmin = a.xmin AND s.cmin = a.cmin AND s.xmax = '0' AND a.xmax = '0')""";

    // Unlike pg_partition_tree, this takes no locks and goes by the session's snapshot. A first TOAST table gets the
    // OID after
    // those of its table's types, indexes and constraints, and a later one the OID after that of a type which is
    // dropped again.
    private static final String LEAVES = """
            WITH RECURSIVE tree(member, stamp, path, last_attached) AS (
              SELECT ?::oid, 0::bigint, '{}'::bigint[], 0::oid
              UNION ALL
              SELECT inhrelid, stamp + i.xmin::text::bigint, path || inhrelid::bigint,
                CASE WHEN EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = inhrelid AND a.attnum > 0 AND ${first})
                  THEN last_attached ELSE inhrelid END
              FROM tree JOIN pg_inherits i ON inhparent = member AND NOT inhdetachpending)
            SELECT c.oid, format('%I.%I', nspname, relname), stamp, relkind = 'f', relpersistence = 'p', relreplident,
              ARRAY(SELECT attname::text FROM pg_index, unnest(indkey) WITH ORDINALITY k(number, place), pg_attribute
                    WHERE indrelid = c.oid AND attrelid = c.oid AND attnum = number AND place <= indnkeyatts
                      AND indimmediate AND indisvalid
                      AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END),
              path, last_attached,
              EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND objid::bigint = reltoastrelid::bigint - 1)
                AND (SELECT count(DISTINCT xmin::text) = 1 FROM pg_attribute WHERE attrelid IN (c.oid, reltoastrelid) AND attnum = -1)
            FROM tree JOIN pg_class c ON c.oid = member JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relkind <> 'p' ORDER BY c.oid""".replace("${first}", HAS_FIRST_ENTRY);

    private static final String ACCESS = """
            SELECT has_table_privilege(oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE') AND NOT row_security_active(oid),
              coalesce(pg_get_partition_constraintdef(oid), 'true')
            FROM pg_class WHERE oid = ?::oid""";

    public static List<Partition> of(PostgresSession session, long parent) {
        return session.query(
                LEAVES,
                row -> new Partition(
                        row.getLong(1),
                        row.getString(2),
                        row.getLong(3),
                        List.of((Long[]) row.getArray(8).getArray()),
                        row.getLong(9),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getBoolean(10),
                        TableDefinition.Identity.of(row.getString(6)),
                        Set.copyOf(List.of((String[]) row.getArray(7).getArray()))),
                parent);
    }

    /**
     * The FROM clauses that together give a partitioned table's rows, or those of some of its partitions. A partition is read
     * directly where the role may. Otherwise it is read through the parent, and its bounds let the server skip the others.
     */
    public static List<String> scans(PostgresSession session, TableDefinition table, Optional<Set<Long>> chosen) {
        if (chosen.isEmpty()) {
            // No lock keeps a partition from being attached, and its rows would be seen.
            return List.of(
                    table.sqlName() + " WHERE tableoid = ANY ('" + PostgresSession.array(table.partitionOids()) + "')");
        }
        return table.partitions().stream()
                .filter(partition -> chosen.get().contains(partition.oid))
                .map(partition -> session.queryOne(
                        ACCESS,
                        row -> row.getBoolean(1)
                                ? "ONLY " + partition.sqlName
                                : table.sqlName() + " WHERE tableoid = " + partition.oid + "::oid AND "
                                        + row.getString(2),
                        partition.oid))
                .toList();
    }
}
