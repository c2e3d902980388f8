package dev.lockstep.debezium.internal;

import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.source.SourceTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Follows partitions as they come and go. Attaching, detaching or dropping one sends no event, and is harmless only if
 * it is empty then. So a partition that has left must have no rows in the store, and a new one must have all of its rows
 * there.
 */
final class PartitionWatch {
    private final Run run;
    private final Ingest ingest;
    private final Session session;
    private final Publication publication;

    /** By table, the senders that were found since the last look to be none of its partitions. */
    private final Map<Integer, Set<Long>> strangers = new HashMap<>();

    /** By table, those that wait for the stream. */
    private final Map<Integer, Census> censuses = new HashMap<>();

    PartitionWatch(Run run, Session session, Publication publication) {
        this.run = run;
        this.ingest = run.ingest();
        this.session = session;
        this.publication = publication;
    }

    /** Notes an unknown sender as a table's partition if it is one. Throws SCHEMA_CHANGED if it seems to have been one. */
    boolean adopt(SourceTable table, ChangeEvent event) {
        Set<Long> known = strangers.computeIfAbsent(table.number(), unused -> new HashSet<>());
        if (known.contains(event.table())) {
            return false;
        }
        Origin origin = Origin.of(table);
        List<Long> lineage = session.query(
                "SELECT relid::oid FROM pg_partition_ancestors(?::oid)", row -> row.getLong(1), event.table());
        if (lineage.contains(origin.table())) {
            Map<Long, Long> partitions = new HashMap<>(origin.partitions());
            partitions.put(event.table(), Origin.UNCOUNTED);
            ingest.note(table.number(), origin.with(partitions).text());
            return true;
        }
        if (event.operation() != RowChange.Operation.TRUNCATE) {
            if (lineage.isEmpty() && hasColumnsOf(table, event) && !isAccountedFor(event.table())) {
                throw Drift.loss(
                        table,
                        event.name() + " has its columns, and may have been a partition that was"
                                + " written and then dropped or detached");
            }
            known.add(event.table());
        }
        return false;
    }

    private static boolean hasColumnsOf(SourceTable table, ChangeEvent event) {
        List<String> sent =
                SentColumn.of(event.image()).stream().map(SentColumn::name).toList();
        List<String> stored = table.relation().schema().names();
        List<Origin.Mark> marks = Origin.of(table).columns();
        return IntStream.range(0, stored.size() - 1)
                .filter(column -> marks.get(column).place() != Drift.NOT_SENT)
                .mapToObj(stored::get)
                .allMatch(name -> sent.contains(name) || table.altered().contains(name));
    }

    private boolean isAccountedFor(long sender) {
        return Stream.concat(ingest.tables().stream(), ingest.former().stream())
                        .anyMatch(table -> !table.origin().isEmpty()
                                && Origin.of(table).senders().contains(sender))
                || publication.includes(sender);
    }

    /**
     * Compares a table's partitions with the catalog's. If they differ, it gives the step to take once the stream has
     * passed this moment. Throws SCHEMA_CHANGED for a partition that was away for a while.
     */
    Optional<Consumer<SourceTable>> look(SourceTable table, TableDefinition now) {
        strangers.remove(table.number());
        Map<Long, Long> known = Origin.of(table).partitions();
        Map<Long, Partition> arrived = new HashMap<>();
        for (Partition partition : now.partitions()) {
            long stamp = known.getOrDefault(partition.oid(), Origin.UNCOUNTED);
            if (stamp == Origin.UNCOUNTED) {
                arrived.put(partition.oid(), partition);
            } else if (stamp != partition.stamp()) {
                throw Drift.loss(table, "the partition " + partition.sqlName() + " was detached and attached again");
            }
        }
        Set<Long> departed = new HashSet<>(known.keySet());
        now.partitionOids().forEach(departed::remove);
        if ((arrived.isEmpty() && departed.isEmpty()) || censuses.containsKey(table.number())) {
            return Optional.empty();
        }
        Census census = Census.take(run, now, arrived.keySet());
        censuses.put(table.number(), census);
        return Optional.of(followed -> settle(followed, arrived, departed, census.counts()));
    }

    private void settle(SourceTable table, Map<Long, Partition> arrived, Set<Long> departed, Map<Long, Long> expected) {
        boolean hasRows = !departed.isEmpty() || expected.values().stream().anyMatch(count -> count != 0);
        Map<Long, Long> stored = hasRows ? ingest.countByPartition(table.number()) : Map.of();
        Optional<String> fault = departed.stream().anyMatch(stored::containsKey)
                ? Optional.of(
                        "a partition was dropped or detached with rows in it, which sends no event; TRUNCATE it first")
                : arrived.values().stream()
                        .filter(partition ->
                                !stored.getOrDefault(partition.oid(), 0L).equals(expected.get(partition.oid())))
                        .findFirst()
                        .map(partition -> "the partition " + partition.sqlName()
                                + " was attached with rows in it, which sends no event");
        if (fault.isPresent()) {
            ingest.lose(table.number(), Drift.loss(table, fault.get()));
            return;
        }
        Origin origin = Origin.of(table);
        Map<Long, Long> partitions = new HashMap<>(origin.partitions());
        partitions.keySet().removeAll(departed);
        arrived.forEach((oid, partition) -> partitions.put(oid, partition.stamp()));
        ingest.note(table.number(), origin.with(partitions).text());
    }

    /** The step that {@link #look} gave has been taken, or is no longer needed. */
    void forget(int table) {
        censuses.remove(table);
    }

    void tally(int table, ChangeEvent event) {
        Census census = censuses.get(table);
        if (census != null) {
            census.tally(event);
        }
    }

    void commit(String transaction) {
        censuses.values().forEach(census -> census.commit(transaction));
    }

    void discard() {
        censuses.values().forEach(Census::discard);
    }
}
