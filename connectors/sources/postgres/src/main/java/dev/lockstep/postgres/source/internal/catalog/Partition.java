package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.List;
import java.util.Set;

/**
 * A table that holds rows of a partitioned one, at any depth. The log names it, and not its parent.
 *
 * @param stamp tells this time that it is attached from any other, and is never 0
 * @param mayBeLeftOut whether it was attached after its creation, on PostgreSQL 14. A connection of that version which has
 *     met a table before it was attached goes on taking it for unpublished.
 * @param key the columns of its replica identity index, or else of its primary key
 */
public record Partition(
        long oid,
        String sqlName,
        long stamp,
        boolean isForeign,
        boolean isLogged,
        boolean mayBeLeftOut,
        TableDefinition.Identity identity,
        Set<String> key) {
    // Unlike pg_partition_tree, this takes no locks and goes by the session's snapshot.
    private static final String LEAVES = """
            WITH RECURSIVE tree(member, stamp, was_attached) AS (
              SELECT ?::oid, 0::bigint, false
              UNION ALL
              SELECT inhrelid, stamp + i.xmin::text::bigint,
                was_attached OR NOT EXISTS (SELECT FROM pg_class c JOIN pg_type t ON t.oid = reltype WHERE c.oid = inhrelid AND t.xmin = i.xmin)
              FROM tree JOIN pg_inherits i ON inhparent = member AND NOT inhdetachpending)
            SELECT c.oid, format('%I.%I', nspname, relname), stamp, relkind = 'f', relpersistence = 'p', relreplident,
              ARRAY(SELECT attname::text FROM pg_index, unnest(indkey) WITH ORDINALITY k(number, place), pg_attribute
                    WHERE indrelid = c.oid AND attrelid = c.oid AND attnum = number AND place <= indnkeyatts
                      AND indimmediate AND indisvalid
                      AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END),
              was_attached AND current_setting('server_version_num')::int < 150000
            FROM tree JOIN pg_class c ON c.oid = member JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relkind <> 'p' ORDER BY c.oid""";

    public static List<Partition> of(PostgresSession session, long parent) {
        return session.query(
                LEAVES,
                row -> new Partition(
                        row.getLong(1),
                        row.getString(2),
                        row.getLong(3),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getBoolean(8),
                        TableDefinition.Identity.of(row.getString(6)),
                        Set.copyOf(List.of((String[]) row.getArray(7).getArray()))),
                parent);
    }
}
