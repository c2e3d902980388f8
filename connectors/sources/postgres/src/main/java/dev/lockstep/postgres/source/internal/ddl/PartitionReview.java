package dev.lockstep.postgres.source.internal.ddl;

import static java.util.Objects.requireNonNull;

import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Compares the partitions that the store knows with the catalog's. Attaching, detaching or dropping one sends no event, so its
 * stored rows are stale. The exception is a partition that was created inside a published table, since the stream has all of its
 * rows.
 *
 * @param stamps by OID, the partitions that the table has now
 * @param renewed those of them that are new, or whose rows are to be copied again
 * @param stale by OID, why the rows of a partition may have changed with no event
 */
record PartitionReview(Map<Long, Long> stamps, Set<Long> renewed, SortedMap<Long, String> stale) {
    /**
     * @param known the stamps in the table's origin
     * @param rewritten see {@link TableReview.InPlace}
     * @param publishesNew whether the publication takes in a new partition by itself
     */
    static PartitionReview of(
            Map<Long, Long> known, TableDefinition now, Map<Long, String> rewritten, boolean publishesNew) {
        Map<Long, Long> stamps = new HashMap<>();
        Set<Long> renewed = new TreeSet<>();
        SortedMap<Long, String> stale = new TreeMap<>();
        Set<Long> unmoved = unmovedTables(known, now);
        for (Partition partition : now.partitions()) {
            long oid = partition.oid();
            String subject = "the partition " + partition.sqlName();
            stamps.put(oid, partition.stamp());
            if (unmoved.contains(oid)) {
                if (!rewritten.containsKey(oid)) {
                    continue;
                }
                stale.put(oid, rewritten.get(oid));
            } else if (partition.lastAttached() != 0 && !unmoved.contains(partition.lastAttached())) {
                stale.put(
                        oid, subject + (known.containsKey(oid) ? " was detached and attached again" : " was attached"));
            } else if (!hasAlwaysBeenLogged(partition, now)) {
                stale.put(oid, subject + " is new, and may have been loaded outside the log");
            } else if (!publishesNew) {
                stale.put(oid, subject + " is new, and is published only from now on for want of a primary key");
            }
            renewed.add(oid);
        }
        known.keySet().stream()
                .filter(oid -> !stamps.containsKey(oid))
                .forEach(oid -> stale.put(oid, "a partition was dropped or detached"));
        return new PartitionReview(stamps, renewed, stale);
    }

    /** A table's first file has its OID. */
    private static boolean hasAlwaysBeenLogged(Partition partition, TableDefinition now) {
        long file = requireNonNull(now.files().get(partition.oid())).place().node();
        return partition.isLogged() && (file == partition.oid() || partition.hasFirstToast());
    }

    /** The partitions that are attached as the store knows them, and the tables between them and the root. */
    private static Set<Long> unmovedTables(Map<Long, Long> known, TableDefinition now) {
        Set<Long> unmoved = new HashSet<>();
        for (Partition partition : now.partitions()) {
            if (Long.valueOf(partition.stamp()).equals(known.get(partition.oid()))) {
                unmoved.addAll(partition.path());
            }
        }
        return unmoved;
    }

    String cause() {
        String first = requireNonNull(stale.get(stale.firstKey()));
        return stale.size() == 1 ? first : first + ", among " + stale.size() + " partitions that have changed";
    }
}
