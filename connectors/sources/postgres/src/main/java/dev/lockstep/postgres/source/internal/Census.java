package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.RowChange;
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
final class Census implements ChangeCounter {
    private final Map<Long, Long> counts = new HashMap<>();

    /** The counts as the open transaction leaves them. */
    private final Map<Long, Long> open = new HashMap<>();

    /** Whether the first counts lack a transaction. The stream has only the low 32 bits of its xid. */
    private final IntPredicate isUnseen;

    private Census(IntPredicate isUnseen) {
        this.isUnseen = isUnseen;
    }

    /** @param snapshot as {@code pg_current_snapshot} prints it */
    private static Census in(String snapshot) {
        String[] parts = snapshot.split("[:,]", 0);
        int firstUnseen = (int) Long.parseLong(parts[1]);
        Set<Integer> running =
                Stream.of(parts).skip(2).map(xid -> (int) Long.parseLong(xid)).collect(Collectors.toSet());
        return new Census(xid -> xid - firstUnseen >= 0 || running.contains(xid));
    }

    /** Starts with the store's own counts, which lack all transactions to come. */
    static Census from(Map<Long, Long> stored, Set<Long> partitions) {
        Census census = new Census(xid -> true);
        partitions.forEach(partition -> census.counts.put(partition, stored.getOrDefault(partition, 0L)));
        return census;
    }

    /** Counts through the parent, since the role may have no right to a partition. Its bounds let the server skip the rest. */
    static Census take(Run run, TableDefinition table, Set<Long> partitions) {
        Runnable whenSlow = () -> run.notices().accept("Counting the rows of a new partition of " + table.name() + ".");
        try (Session session = Session.open(run.address())) {
            String chosen = "'" + Session.array(partitions) + "'::oid[]";
            String bounds = session.queryPatiently(
                            "SELECT coalesce(string_agg(coalesce(pg_get_partition_constraintdef(p), 'true'), ' OR '), 'false') FROM unnest("
                                    + chosen + ") p",
                            row -> row.getString(1),
                            run.stop(),
                            whenSlow)
                    .get(0);
            String counting = """
                    WITH counts AS (SELECT tableoid::bigint AS p, count(*) AS n FROM %s WHERE tableoid = ANY (%s) AND (%s) GROUP BY 1)
                    SELECT pg_current_snapshot(), ARRAY(SELECT ARRAY[p, n] FROM counts UNION ALL SELECT ARRAY[0, 0])""";
            return session.queryPatiently(
                            counting.formatted(table.sqlName(), chosen, bounds),
                            row -> {
                                Census census = in(row.getString(1));
                                partitions.forEach(partition -> census.counts.put(partition, 0L));
                                for (Long[] count : (Long[][]) row.getArray(2).getArray()) {
                                    census.counts.replace(count[0], count[1]);
                                }
                                return census;
                            },
                            run.stop(),
                            whenSlow)
                    .get(0);
        }
    }

    Map<Long, Long> counts() {
        return counts;
    }

    @Override
    public void count(long sender, RowChange.Operation operation) {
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
