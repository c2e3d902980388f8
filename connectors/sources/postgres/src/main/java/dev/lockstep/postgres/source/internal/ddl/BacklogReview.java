package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ChangeCounter;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.slot.SlotPreview;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Settles, before any of a backlog is published, what the catalog leaves in doubt: whether a new file came from a TRUNCATE,
 * and whether partitions came and went empty. The {@link CatalogWatch} would learn that only at the backlog's end.
 */
public final class BacklogReview {
    private final FollowContext context;
    private final PostgresSession session;
    private final Truncations truncations;
    private final List<ChangeCounter> counters = new ArrayList<>();

    /** By table, the cause of a repair, to be asked for after the preview. */
    private final Map<SourceTable, Supplier<Optional<String>>> doubts = new LinkedHashMap<>();

    public BacklogReview(FollowContext context, PostgresSession session, Truncations truncations) {
        this.context = context;
        this.session = session;
        this.truncations = truncations;
        counters.add(truncations);
    }

    /** Reads the slot only if something is in doubt. */
    public void settle(SlotPreview slot, WalPosition start) {
        Publication publication = new Publication(session, ReplicationSlot.nameOf(context));
        for (SourceTable table : context.followed()) {
            TableDefinition.read(session, table.name())
                    .filter(now ->
                            new SilentChanges(table, now).cause(publication).isEmpty())
                    .ifPresent(now -> noteDoubts(table, now));
        }
        if (!doubts.isEmpty()) {
            slot.read(start, ReplicationSlot.emitMarker(session), counters);
            doubts.forEach((table, doubt) ->
                    doubt.get().ifPresent(cause -> context.reporter().needsRepair(table, cause)));
        }
    }

    private void noteDoubts(SourceTable table, TableDefinition now) {
        SilentChanges changes = new SilentChanges(table, now);
        if (changes.hasUnexplainedFile(truncations)) {
            doubt(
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
            doubt(table, () -> change.cause(stored.counts(), source.counts()));
        });
    }

    private void doubt(SourceTable table, Supplier<Optional<String>> cause) {
        doubts.merge(table, cause, (first, second) -> () -> first.get().or(second));
    }
}
