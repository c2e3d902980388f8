package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The file that holds the rows of a table or a partition. TRUNCATE gives it a new one and sends an event. A rewrite, as
 * by SET LOGGED, ALTER TYPE or VACUUM FULL, gives it a new one and sends none.
 *
 * @param transaction the xid that last wrote the table's catalog entry
 */
public record DataFile(Place place, Maker maker, long transaction, boolean isLogged) {
    // File nodes and OIDs come from one counter. TRUNCATE numbers the table's file and then its TOAST table's and its
    // indexes'. A rewrite fills a new table, whose row type and array type take the two numbers after its file's.
    private static final String FILES = """
            SELECT c.oid, relfilenode, reltablespace, reltoastrelid, c.xmin::text::bigint, relpersistence = 'p',
              (SELECT CASE bool_or(o.relfilenode::bigint - c.relfilenode::bigint IN (1, 2))
                        WHEN true THEN 'TRUNCATE' WHEN false THEN 'REWRITE' ELSE 'UNKNOWN' END
               FROM pg_class o
               WHERE o.oid = ANY (c.reltoastrelid || ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid)))
            FROM pg_class c WHERE c.oid = ANY (?::oid[])""";

    /**
     * @param toast the OID of its TOAST table, or 0. A rewrite by ALTER TABLE makes a new one. TRUNCATE, VACUUM FULL, CLUSTER and
     *     SET TABLESPACE keep it.
     */
    public record Place(long node, long tablespace, long toast) {}

    /** What made the file, if it is not the table's first. */
    public enum Maker {
        TRUNCATE,
        /**
         * A TRUNCATE also looks like this if other sessions drew OIDs meanwhile. That costs a needless repair, but no
         * wrong row.
         */
        REWRITE,
        /** The table has neither an index nor a TOAST table, so only the stream can tell. */
        UNKNOWN
    }

    /** By the OID of the table or the partition. */
    public static Map<Long, DataFile> of(PostgresSession session, Collection<Long> tables) {
        return session
                .query(
                        FILES,
                        row -> Map.entry(
                                row.getLong(1),
                                new DataFile(
                                        new Place(row.getLong(2), row.getLong(3), row.getLong(4)),
                                        Maker.valueOf(row.getString(7)),
                                        row.getLong(5),
                                        row.getBoolean(6))),
                        PostgresSession.array(tables))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
