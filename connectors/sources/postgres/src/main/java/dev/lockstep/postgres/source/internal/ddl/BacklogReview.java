package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ChangeCounter;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.slot.SlotPreview;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Answers two questions that the catalog alone cannot, by reading ahead in the slot: whether a table's new file came
 * from a TRUNCATE, and whether partitions were empty when they came or went. It runs before any of the backlog is
 * published. The {@link CatalogWatch} would find the answers only at the backlog's end.
 */
public final class BacklogReview {
    private final FollowContext context;
    private final PostgresSession session;
    private final Truncations truncations;
    private final List<ChangeCounter> counters = new ArrayList<>();

    /** By table, a check to make after the preview. It gives the cause of a repair, if one is needed. */
    private final Map<TypedTable, Supplier<Optional<String>>> pendingChecks = new LinkedHashMap<>();

    public BacklogReview(FollowContext context, PostgresSession session, Truncations truncations) {
        this.context = context;
        this.session = session;
        this.truncations = truncations;
        counters.add(truncations);
    }

    /** Reads the slot only if one of the questions arises. */
    public void settle(SlotPreview slot, WalPosition start) {
        Publication publication = new Publication(session, ReplicationSlot.nameOf(context));
        for (TypedTable table : context.followed()) {
            TableDefinition.read(session, table.name())
                    .filter(now ->
                            new SilentChanges(table, now).cause(publication).isEmpty())
                    .ifPresent(now -> addPendingChecks(table, now));
        }
        if (!pendingChecks.isEmpty()) {
            slot.read(start, ReplicationSlot.emitMarker(session), counters);
            pendingChecks.forEach((table, doubt) ->
                    doubt.get().ifPresent(cause -> context.reporter().needsRepair(table, cause)));
        }
    }

    private void addPendingChecks(TypedTable table, TableDefinition now) {
        SilentChanges changes = new SilentChanges(table, now);
        if (changes.hasUnexplainedFile(truncations)) {
            addPendingCheck(
                    table,
                    () -> Optional.of(SilentChanges.REWRITTEN)
                            .filter(unused -> changes.hasUnexplainedFile(truncations)));
        }
        PartitionChange.of(table, now).ifPresent(change -> {
            PartitionRowCounts source = PartitionRowCounts.take(
                    context, session.address(), now, change.arrived().keySet());
            PartitionRowCounts stored =
                    PartitionRowCounts.from(context.store().countByPartition(table), change.partitions());
            counters.addAll(List.of(source, stored));
            addPendingCheck(table, () -> change.cause(stored.counts(), source.counts()));
        });
    }

    private void addPendingCheck(TypedTable table, Supplier<Optional<String>> cause) {
        pendingChecks.merge(table, cause, (first, second) -> () -> first.get().or(second));
    }
}
