package dev.lockstep.postgres.source.internal;

import dev.lockstep.spi.internal.source.Ingest;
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
final class BacklogReview {
    private final Run run;
    private final Ingest ingest;
    private final Session session;
    private final Truncations truncations;
    private final List<ChangeCounter> counters = new ArrayList<>();

    /** By table, the cause of a repair, to be asked for after the preview. */
    private final Map<Integer, Supplier<Optional<String>>> doubts = new LinkedHashMap<>();

    BacklogReview(Run run, Session session, Truncations truncations) {
        this.run = run;
        this.ingest = run.ingest();
        this.session = session;
        this.truncations = truncations;
        counters.add(truncations);
    }

    /** Reads the slot only if something is in doubt. */
    void settle(SlotPreview slot, Position start) {
        Publication publication = new Publication(session, run.slot());
        for (SourceTable table : ingest.tables()) {
            TableDefinition.read(session, table.name())
                    .filter(now ->
                            new SilentChanges(table, now).cause(publication).isEmpty())
                    .ifPresent(now -> noteDoubts(table, now));
        }
        if (!doubts.isEmpty()) {
            slot.read(start, Attachment.emitMarker(session), counters);
            doubts.forEach((table, doubt) -> doubt.get().ifPresent(cause -> ingest.repair(table, cause)));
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
            Census source = Census.take(run, now, change.arrived().keySet());
            Census store = Census.from(ingest.countByPartition(table.number()), change.partitions());
            counters.addAll(List.of(source, store));
            doubt(table, () -> change.cause(store.counts(), source.counts()));
        });
    }

    private void doubt(SourceTable table, Supplier<Optional<String>> cause) {
        doubts.merge(table.number(), cause, (first, second) -> () -> first.get().or(second));
    }
}
