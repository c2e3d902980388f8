package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.row.SentColumn;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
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
    /** How long it goes without asking the catalog again about a sender. */
    private static final Duration CLEARANCE = Duration.ofSeconds(1);

    private final FollowContext context;
    private final PostgresSession session;
    private final Publication publication;

    /** By table, the OIDs that were found since the last check to be none of its partitions. */
    private final Map<Integer, Set<Long>> unrelatedSenders = new HashMap<>();

    /** By table, the counts that are kept current until the stream has reached the check that began them. */
    private final Map<Integer, PartitionRowCounts> rowCounts = new HashMap<>();

    /** By table, until when each other sender counts as unrelated to it. */
    private final Map<Integer, Map<Long, Deadline>> cleared = new HashMap<>();
    /** By table, the {@link PartitionHistory#stamp} that each former partition had when a repair was begun for it. */
    private final Map<Integer, Map<Long, Long>> repaired = new HashMap<>();
    /** By table, the sender over which it has failed in the open transaction. */
    private final Map<Integer, Suspect> suspects = new HashMap<>();

    private record Suspect(long sender, LockstepException failure) {}

    PartitionWatch(FollowContext context, PostgresSession session, Publication publication) {
        this.context = context;
        this.session = session;
        this.publication = publication;
    }

    /**
     * Takes a table's present partitions into its origin, and has those repaired whose rows may have changed with no event. Call it
     * between transactions, before any that the look at the catalog covers.
     *
     * @param rewritten by OID, why the rows of a partition that the origin knows may have changed where it stands
     */
    public void review(TypedTable table, TableDefinition now, Map<Long, String> rewritten) {
        TableOrigin origin = TableOrigin.of(table);
        PartitionReview review =
                PartitionReview.of(origin.partitions(), now, rewritten, publication.includes(now.oid()));
        TypedTable reviewed = table.withOrigin(origin.with(review.stamps()).text());
        if (!table.stalePartitions().orElse(Set.of()).containsAll(review.stale().keySet())) {
            repair(reviewed, review.stale().keySet(), review.cause());
        } else if (!reviewed.equals(table)) {
            context.reporter().originChanged(table, reviewed.origin());
        }
    }

    private void repair(TypedTable table, Set<Long> partitions, String cause) {
        Map<Long, Long> stamps = repaired.computeIfAbsent(table.number(), unused -> new HashMap<>());
        Set<Long> present = TableOrigin.of(table).partitions().keySet();
        partitions.stream()
                .filter(partition -> !present.contains(partition))
                .forEach(partition ->
                        stamps.put(partition, historyOf(partition, table).stamp()));
        ReporterDetails.of(context.reporter()).repairPartitions(table, partitions, cause);
    }

    /**
     * Throws ROW_UNIDENTIFIED if an event's sender, which is none of a table's partitions now, may have been one when it was written.
     * The catalog shows nothing of a partition that came and went between two looks.
     */
    public void requireUnrelated(TypedTable table, ChangeEvent event) {
        Map<Long, Deadline> senders = cleared.computeIfAbsent(table.number(), unused -> new HashMap<>());
        long sender = event.table();
        Deadline until = senders.get(sender);
        if ((until != null && !until.hasPassed())
                || table.stalePartitions().orElse(Set.of()).contains(sender)) {
            return;
        }
        if (resembles(table, event) && mayHaveBeenPartition(sender, table)) {
            LockstepException failure = ErrorCode.ROW_UNIDENTIFIED.error(event.name()
                    + " has its columns, and may have been a partition that was written and then dropped or detached");
            suspects.put(table.number(), new Suspect(sender, failure));
            throw failure;
        }
        senders.values().removeIf(Deadline::hasPassed);
        senders.put(sender, Deadline.after(CLEARANCE));
    }

    /** Most names must match, and not all, since columns may have been added or renamed after the event. */
    private static boolean resembles(TypedTable table, ChangeEvent event) {
        List<String> names = table.relation().schema().names();
        long shared = event.columns().stream()
                .map(SentColumn::name)
                .filter(names::contains)
                .count();
        return 2 * shared > Math.min(names.size() - 1, event.columns().size());
    }

    private boolean mayHaveBeenPartition(long sender, TypedTable table) {
        PartitionHistory history = historyOf(sender, table);
        Long stampAtRepair = repaired.getOrDefault(table.number(), Map.of()).get(sender);
        return !history.isRuledOut() && !Long.valueOf(history.stamp()).equals(stampAtRepair);
    }

    private PartitionHistory historyOf(long sender, TypedTable table) {
        return PartitionHistory.of(session, sender, TableOrigin.of(table).table(), ReplicationSlot.nameOf(context));
    }

    /** Tells whether a table's failure came from {@link #requireUnrelated}. Its views then hold until the stream has caught up. */
    public boolean settle(TypedTable table, LockstepException failure) {
        Suspect suspect = suspects.remove(table.number());
        if (suspect == null || !suspect.failure().equals(failure)) {
            return false;
        }
        repair(table, Set.of(suspect.sender()), failure.plainMessage());
        return true;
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
