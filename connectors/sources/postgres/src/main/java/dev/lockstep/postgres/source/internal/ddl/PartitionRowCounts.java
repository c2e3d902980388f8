package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.slot.ChangeCounter;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How many rows the store must have in some new partitions. It starts with what the source counted in one snapshot, and
 * adds each streamed transaction that the snapshot did not see.
 */
final class PartitionRowCounts implements ChangeCounter {
    private final Map<Long, Long> counts = new HashMap<>();

    /** The counts as the open transaction leaves them. */
    private final Map<Long, Long> open = new HashMap<>();

    /**
     * Whether the initial counts lack a transaction, given the low 32 bits of its xid, which are all that the stream
     * has.
     */
    private final IntPredicate isUnseen;

    private PartitionRowCounts(IntPredicate isUnseen) {
        this.isUnseen = isUnseen;
    }

    /** @param snapshot as {@code pg_current_snapshot} prints it */
    private static PartitionRowCounts in(String snapshot) {
        String[] parts = snapshot.split("[:,]", 0);
        int firstUnseen = (int) Long.parseLong(parts[1]);
        Set<Integer> running =
                Stream.of(parts).skip(2).map(xid -> (int) Long.parseLong(xid)).collect(Collectors.toSet());
        return new PartitionRowCounts(xid -> xid - firstUnseen >= 0 || running.contains(xid));
    }

    /** Starts with the store's own counts, which lack all transactions to come. */
    static PartitionRowCounts from(Map<Long, Long> stored, Set<Long> partitions) {
        PartitionRowCounts rows = new PartitionRowCounts(xid -> true);
        partitions.forEach(partition -> rows.counts.put(partition, stored.getOrDefault(partition, 0L)));
        return rows;
    }

    /** Counts through the parent, since the role may have no right to a partition. Its bounds let the server skip the rest. */
    static PartitionRowCounts take(
            FollowContext context, PostgresAddress address, TableDefinition table, Set<Long> partitions) {
        Runnable whenSlow =
                () -> context.notices().accept("Counting the rows of a new partition of " + table.name() + ".");
        try (PostgresSession session = PostgresSession.open(address)) {
            String chosen = "'" + PostgresSession.array(partitions) + "'::oid[]";
            String bounds = session.queryWithoutTimeout(
                            "SELECT coalesce(string_agg(coalesce(pg_get_partition_constraintdef(p), 'true'), ' OR '), 'false') FROM unnest("
                                    + chosen + ") p",
                            row -> row.getString(1),
                            context.stop(),
                            whenSlow)
                    .get(0);
            String counting = """
                    WITH counts AS (SELECT tableoid::bigint AS p, count(*) AS n FROM %s WHERE tableoid = ANY (%s) AND (%s) GROUP BY 1)
                    SELECT pg_current_snapshot(), ARRAY(SELECT ARRAY[p, n] FROM counts UNION ALL SELECT ARRAY[0, 0])""";
            return session.queryWithoutTimeout(
                            counting.formatted(table.sqlName(), chosen, bounds),
                            row -> {
                                PartitionRowCounts rows = in(row.getString(1));
                                partitions.forEach(partition -> rows.counts.put(partition, 0L));
                                for (Long[] count : (Long[][]) row.getArray(2).getArray()) {
                                    rows.counts.replace(count[0], count[1]);
                                }
                                return rows;
                            },
                            context.stop(),
                            whenSlow)
                    .get(0);
        }
    }

    Map<Long, Long> counts() {
        return counts;
    }

    @Override
    public void count(long sender, TableChange.Operation operation) {
        Long committed = counts.get(sender);
        if (committed != null) {
            long before = open.getOrDefault(sender, committed);
            open.put(
                    sender,
                    switch (operation) {
                        case INSERT -> before + 1;
                        case UPDATE -> before;
                        case DELETE -> before - 1;
                        case TRUNCATE -> 0L;
                    });
        }
    }

    @Override
    public void commit(String transaction) {
        if (isUnseen.test((int) Long.parseLong(transaction))) {
            counts.putAll(open);
        }
        discard();
    }

    void discard() {
        open.clear();
    }
}
