package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.row.SentColumn;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Follows partitions as they come and go, and has their table repaired if one did so with rows in it. */
public final class PartitionWatch {
    private final FollowContext context;
    private final PostgresSession session;
    private final Publication publication;

    /** By table, the OIDs that were found since the last check to be none of its partitions. */
    private final Map<Integer, Set<Long>> unrelatedSenders = new HashMap<>();

    /** By table, the counts that are kept current until the stream has reached the check that began them. */
    private final Map<Integer, PartitionRowCounts> rowCounts = new HashMap<>();

    PartitionWatch(FollowContext context, PostgresSession session, Publication publication) {
        this.context = context;
        this.session = session;
        this.publication = publication;
    }

    /**
     * Adds the sender of an event to a table's origin if it is a new partition, and tells whether it did. Throws
     * ROW_UNIDENTIFIED if the catalog cannot tell whether it was a partition at the time.
     */
    public boolean adopt(TypedTable table, ChangeEvent event) {
        Set<Long> known = unrelatedSenders.computeIfAbsent(table.number(), unused -> new HashSet<>());
        if (known.contains(event.table())) {
            return false;
        }
        TableOrigin origin = TableOrigin.of(table);
        List<Long> lineage = session.query(
                "SELECT relid::oid FROM pg_partition_ancestors(?::oid)", row -> row.getLong(1), event.table());
        if (lineage.contains(origin.table())) {
            if (wasAttachedAfter(lineage.subList(0, lineage.indexOf(origin.table())), event.transaction())) {
                throw ErrorCode.ROW_UNIDENTIFIED.error(event.name() + " may have been written before it was attached");
            }
            Map<Long, Long> partitions = new HashMap<>(origin.partitions());
            partitions.put(event.table(), TableOrigin.UNCOUNTED);
            context.reporter().originChanged(table, origin.with(partitions).text());
            return true;
        }
        if (event.operation() != TableChange.Operation.TRUNCATE) {
            if (lineage.isEmpty() && hasColumnsOf(table, event) && !isAccountedFor(event.table())) {
                throw ErrorCode.ROW_UNIDENTIFIED.error(
                        event.name() + " has its columns, and may have been a partition that was"
                                + " written and then dropped or detached");
            }
            known.add(event.table());
        }
        return false;
    }

    /** A publication of all tables, or of a schema, also sends what a table was given while it was no partition. */
    private boolean wasAttachedAfter(List<Long> members, long transaction) {
        return session.holds(
                "SELECT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = ANY (?::oid[]) AND age(xmin) < age(?::text::xid))",
                PostgresSession.array(members),
                Integer.toUnsignedString((int) transaction));
    }

    private static boolean hasColumnsOf(TypedTable table, ChangeEvent event) {
        List<String> sent = event.columns().stream().map(SentColumn::name).toList();
        List<String> stored = table.relation().schema().names();
        List<TableOrigin.ColumnOrigin> marks = TableOrigin.of(table).columns();
        return IntStream.range(0, stored.size() - 1)
                .filter(column -> marks.get(column).place() != TableDefinition.NOT_SENT)
                .mapToObj(stored::get)
                .allMatch(name -> sent.contains(name)
                        || table.altered().contains(name)
                        || table.omitted().contains(name));
    }

    private boolean isAccountedFor(long sender) {
        return Stream.concat(context.followed().stream(), context.former().stream())
                        .anyMatch(table -> !table.origin().isEmpty()
                                && TableOrigin.of(table).senders().contains(sender))
                || publication.includes(sender);
    }

    /**
     * Compares a table's partitions with the catalog's. If they differ, it gives the step to take once the stream has
     * passed this moment.
     */
    Optional<Consumer<TypedTable>> compare(TypedTable table, TableDefinition now) {
        unrelatedSenders.remove(table.number());
        return PartitionChange.of(table, now)
                .filter(unused -> !rowCounts.containsKey(table.number()))
                .map(change -> {
                    PartitionRowCounts rows = PartitionRowCounts.take(
                            context, session.address(), now, change.arrived().keySet());
                    rowCounts.put(table.number(), rows);
                    return followed -> settle(followed, change, rows.counts());
                });
    }

    private void settle(TypedTable table, PartitionChange change, Map<Long, Long> expected) {
        boolean hasRows =
                !change.departed().isEmpty() || expected.values().stream().anyMatch(count -> count != 0);
        change.cause(hasRows ? context.store().countByPartition(table) : Map.of(), expected)
                .ifPresentOrElse(
                        cause -> context.reporter().needsRepair(table, cause),
                        () -> context.reporter()
                                .originChanged(
                                        table,
                                        change.applyTo(TableOrigin.of(table)).text()));
    }

    /** The step that {@link #compare} gave has been taken, or is no longer needed. */
    void forget(int table) {
        rowCounts.remove(table);
    }

    public void countChange(int table, ChangeEvent event) {
        PartitionRowCounts rows = rowCounts.get(table);
        if (rows != null) {
            rows.count(event.table(), event.operation());
        }
    }

    public void commit(String transaction) {
        rowCounts.values().forEach(rows -> rows.commit(transaction));
    }

    public void discard() {
        rowCounts.values().forEach(PartitionRowCounts::discard);
    }
}
