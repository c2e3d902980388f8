package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.catalog.Partition;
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
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows partitions as they come and go, and has those repaired whose rows the stream does not account for. */
public final class PartitionWatch {
    /** How long the catalog's word stands that a sender is no partition of a table. */
    private static final Duration CLEARANCE = Duration.ofSeconds(1);

    private final FollowContext context;
    private final PostgresSession session;
    private final Publication publication;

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
     */
    void review(TypedTable table, TableReview.InPlace found) {
        TableDefinition now = found.now();
        TableOrigin origin = TableOrigin.of(table);
        PartitionReview review =
                PartitionReview.of(origin.partitions(), now, found.rewritten(), publication.includes(now.oid()));
        TypedTable reviewed = table.withOrigin(
                origin.with(review.stamps()).withFiles(now, review.renewed()).text());
        if (!table.stalePartitions().orElse(Set.of()).containsAll(review.stale().keySet())) {
            boolean mayHaveRows = !Collections.disjoint(
                    origin.partitions().keySet(), review.stale().keySet());
            repair(reviewed, review.stale().keySet(), mayHaveRows, review.cause());
            announce(table, now, review);
        } else if (!reviewed.equals(table)) {
            context.reporter().originChanged(table, reviewed.origin());
        }
    }

    /** Holds a table's views until the stream has passed a partition that came and went. The table's own OID stands for that. */
    void repairAfterLoss(TypedTable table) {
        String cause = "a partition was added and removed again";
        repair(table, Set.of(TableOrigin.of(table).table()), false, cause);
        context.notices()
                .accept("Repairing the views of " + table.name() + ", with nothing read from the source: " + cause
                        + ".");
    }

    private void announce(TypedTable table, TableDefinition now, PartitionReview review) {
        List<String> copied = now.partitions().stream()
                .filter(partition -> review.stale().containsKey(partition.oid()))
                .map(Partition::sqlName)
                .toList();
        String work = copied.isEmpty()
                ? "Removing stored rows of " + table.name() + ", with nothing read from the source"
                : "Copying only " + String.join(", ", copied) + " of " + table.name();
        context.notices().accept(work + ": " + review.cause() + ".");
    }

    private void repair(TypedTable table, Set<Long> partitions, boolean mayHaveRows, String cause) {
        Map<Long, Long> stamps = repaired.computeIfAbsent(table.number(), unused -> new HashMap<>());
        Set<Long> present = TableOrigin.of(table).partitions().keySet();
        partitions.stream()
                .filter(partition -> !present.contains(partition))
                .forEach(partition ->
                        stamps.put(partition, historyOf(partition, table).stamp()));
        ReporterDetails.of(context.reporter()).repairPartitions(table, partitions, mayHaveRows, cause);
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
        repair(table, Set.of(suspect.sender()), false, failure.plainMessage());
        return true;
    }
}
