package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;

/**
 * What the catalog still tells of whether a table was a partition of another, at any place that the slot has yet to send.
 *
 * @param isRuledOut whether it exists outside that table, and neither it nor an ancestor has been attached or detached lately
 * @param stamp changes whenever one of them is attached or detached, and is 0 once it has been dropped
 */
record PartitionHistory(boolean isRuledOut, long stamp) {
    private static final String HISTORY = """
            WITH RECURSIVE lineage(member) AS (
              SELECT ?::oid UNION SELECT inhparent FROM pg_inherits JOIN lineage ON inhrelid = member)
            SELECT bool_and(member <> ?::oid AND coalesce(has_stayed, false)), coalesce(sum(stamp), 0)
            FROM lineage, LATERAL (
              SELECT bool_or(${first} OR age(a.xmin) > (SELECT age(catalog_xmin) FROM pg_replication_slots WHERE slot_name = ?)),
                sum(a.xmin::text::bigint)
              FROM pg_attribute a WHERE a.attrelid = member AND a.attnum > 0 AND NOT a.attisdropped) entries(has_stayed, stamp)""".replace("${first}", Partition.HAS_FIRST_ENTRY);

    static PartitionHistory of(PostgresSession session, long table, long parent, String slot) {
        return session.queryOne(
                HISTORY, row -> new PartitionHistory(row.getBoolean(1), row.getLong(2)), table, parent, slot);
    }
}
