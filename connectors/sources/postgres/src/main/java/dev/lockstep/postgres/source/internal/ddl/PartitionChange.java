package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The partitions that have come and gone. Attaching, detaching or dropping one sends no event, and is harmless only if it
 * is empty then. So one that has left must have no rows in the store, and a new one must have all of its rows there.
 *
 * @param arrived by OID
 */
record PartitionChange(Map<Long, Partition> arrived, Set<Long> departed) {
    static Optional<PartitionChange> of(TypedTable table, TableDefinition now) {
        Map<Long, Long> known = TableOrigin.of(table).partitions();
        Map<Long, Partition> arrived = now.partitions().stream()
                .filter(partition ->
                        known.getOrDefault(partition.oid(), TableOrigin.UNCOUNTED) == TableOrigin.UNCOUNTED)
                .collect(Collectors.toMap(Partition::oid, partition -> partition));
        Set<Long> departed = new HashSet<>(known.keySet());
        now.partitionOids().forEach(departed::remove);
        return arrived.isEmpty() && departed.isEmpty()
                ? Optional.empty()
                : Optional.of(new PartitionChange(arrived, departed));
    }

    Set<Long> partitions() {
        Set<Long> all = new HashSet<>(departed);
        all.addAll(arrived.keySet());
        return all;
    }

    /** The cause of a repair, given the rows of each partition in the store and in the source at one place in the log. */
    Optional<String> cause(Map<Long, Long> stored, Map<Long, Long> expected) {
        if (departed.stream().anyMatch(partition -> stored.getOrDefault(partition, 0L) != 0)) {
            return Optional.of("a partition was dropped or detached with rows in it");
        }
        return arrived.values().stream()
                .filter(partition -> !stored.getOrDefault(partition.oid(), 0L).equals(expected.get(partition.oid())))
                .findFirst()
                .map(partition -> "the partition " + partition.sqlName() + " was attached with rows in it");
    }

    TableOrigin applyTo(TableOrigin origin) {
        Map<Long, Long> partitions = new HashMap<>(origin.partitions());
        partitions.keySet().removeAll(departed);
        arrived.forEach((oid, partition) -> partitions.put(oid, partition.stamp()));
        return origin.with(partitions);
    }
}
