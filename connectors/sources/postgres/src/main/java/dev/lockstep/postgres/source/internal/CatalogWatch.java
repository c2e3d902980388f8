package dev.lockstep.postgres.source.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Looks in the catalog for what no event shows. The catalog is ahead of the stream, and the log does not place DDL. So if
 * rows may have changed, the table's views hold at once. Any other discovery leaves the backlog good, and waits until the
 * stream has passed a marker that was emitted after the look.
 */
final class CatalogWatch {
    private final Ingest ingest;
    private final Session session;
    private final Publication publication;
    private final PartitionWatch partitions;
    private final Truncations truncations;

    /** What takes effect at the end of the open transaction. */
    private final Queue<Discovery> urgent = new ArrayDeque<>();

    private final Queue<Look> waiting = new ArrayDeque<>();

    private record Look(long marker, List<Discovery> discoveries) {}

    /** What is to be said of a table as it was followed at the look. */
    private record Discovery(SourceTable table, Consumer<SourceTable> report, Runnable afterwards) {
        Discovery(SourceTable table, Consumer<SourceTable> report) {
            this(table, report, () -> {});
        }
    }

    CatalogWatch(Run run, Session session, Truncations truncations) {
        this.ingest = run.ingest();
        this.session = session;
        this.truncations = truncations;
        this.publication = new Publication(session, run.slot());
        this.partitions = new PartitionWatch(run, session, publication);
    }

    PartitionWatch partitions() {
        return partitions;
    }

    /** Examines every followed table, and gives the marker. */
    long look() {
        publication.requireWhole();
        List<Discovery> later = new ArrayList<>();
        for (SourceTable table : ingest.tables()) {
            TableDefinition.read(session, table.name())
                    .ifPresentOrElse(
                            now -> examine(table, now, later), () -> later.add(loss(table, Drift.gone(table))));
        }
        long marker = Attachment.emitMarker(session);
        if (!later.isEmpty()) {
            waiting.add(new Look(marker, later));
        }
        return marker;
    }

    private void examine(SourceTable table, TableDefinition now, List<Discovery> later) {
        SilentChanges changes = new SilentChanges(table, now);
        Optional<Discovery> halt = changes.cause(publication)
                .map(cause -> new Discovery(table, unused -> ingest.repair(table.number(), cause)))
                .or(() -> gapInStream(table, now).map(reason -> loss(table, Drift.loss(table, reason))));
        if (halt.isPresent()) {
            urgent.add(halt.get());
            return;
        }
        if (changes.hasUnexplainedFile(truncations)) {
            later.add(new Discovery(table, followed -> repairUnlessTruncated(followed, now)));
        } else {
            long publicationStamp = Origin.of(table).publicationStamp() == Origin.UNKNOWN
                    ? publication.stampOf(now)
                    : Origin.of(table).publicationStamp();
            urgent.add(new Discovery(
                    table,
                    followed ->
                            note(followed, Origin.of(followed).updatedTo(now).stamped(publicationStamp))));
        }
        examineColumns(table, now).ifPresent(later::add);
        partitions
                .look(table, now)
                .ifPresent(step -> later.add(new Discovery(table, step, () -> partitions.forget(table.number()))));
    }

    /** Why the stream has stopped carrying all of a table's rows, which no snapshot would mend. */
    private Optional<String> gapInStream(SourceTable table, TableDefinition now) {
        if (publication.membershipOf(now) == 0) {
            return Optional.of("it was taken out of the publication " + publication.name());
        }
        return Optional.of("an inheritance parent shows its children's rows, which its stream lacks")
                .filter(unused -> !table.relation().isPartitioned()
                        && session.holds(
                                "SELECT EXISTS (SELECT FROM pg_inherits WHERE inhparent = ?::oid)", now.oid()));
    }

    /** A file that is newer still is left to the next look, since its TRUNCATE may be yet to come. */
    private void repairUnlessTruncated(SourceTable table, TableDefinition atLook) {
        Map<Long, DataFile> present = DataFile.of(session, atLook.files().keySet());
        if (new SilentChanges(table, atLook).hasUnexplainedFile(truncations, present)) {
            ingest.repair(table.number(), SilentChanges.REWRITTEN);
        }
    }

    private void note(SourceTable table, Origin origin) {
        if (!origin.equals(Origin.of(table))) {
            ingest.note(table.number(), origin.text());
        }
    }

    /** Reports the discoveries whose time has come. Call it between transactions. */
    void reach(Position position) {
        while (!urgent.isEmpty()) {
            report(urgent.remove());
        }
        noteFiles(truncations.takeFresh());
        while (!waiting.isEmpty() && !position.isBefore(waiting.element().marker)) {
            waiting.remove().discoveries.forEach(this::report);
        }
    }

    private void report(Discovery discovery) {
        stillFollowed(discovery.table).ifPresent(discovery.report);
        discovery.afterwards.run();
    }

    /** Does not wait for a look, since a later run could no longer see these TRUNCATEs in the stream. */
    private void noteFiles(Set<Long> truncated) {
        if (truncated.isEmpty()) {
            return;
        }
        for (SourceTable table : ingest.tables()) {
            if (!Collections.disjoint(Origin.of(table).senders(), truncated)) {
                TableDefinition.read(session, table.name())
                        .filter(now -> causeOfRepair(table, now).isEmpty())
                        .ifPresent(now -> note(table, Origin.of(table).updatedTo(now)));
            }
        }
    }

    private Optional<String> causeOfRepair(SourceTable table, TableDefinition now) {
        SilentChanges changes = new SilentChanges(table, now);
        return changes.cause(publication)
                .or(() ->
                        Optional.of(SilentChanges.REWRITTEN).filter(unused -> changes.hasUnexplainedFile(truncations)));
    }

    /**
     * Deals with a change that does not fit its table, so that its transaction gets further the next time. DDL that no
     * event shows may be the cause, and if so its time has come. Failing that, the table is lost.
     */
    void settle(SourceTable misfit, LockstepException failure, String transaction) {
        stillFollowed(misfit).ifPresent(table -> {
            Optional<TableDefinition> now = TableDefinition.read(session, table.name());
            Optional<String> cause = now.flatMap(found -> causeOfRepair(table, found));
            if (cause.isPresent()) {
                ingest.repair(table.number(), cause.get());
            } else if (failure.code() == ErrorCode.SCHEMA_CHANGED) {
                ingest.lose(table.number(), failure.with(Fact.TRANSACTION, transaction));
            } else if (now.isEmpty()) {
                ingest.lose(table.number(), Drift.gone(table));
            } else if (table.relation().isPartitioned()) {
                ingest.repair(table.number(), "a partition came or went with rows in it: " + failure.getMessage());
            } else {
                report(examineColumns(table, now.get())
                        .orElseGet(() -> loss(table, contradiction(table, now.get(), failure, transaction))));
            }
        });
    }

    private static LockstepException contradiction(
            SourceTable table, TableDefinition now, LockstepException cause, String transaction) {
        String reason = "transaction " + transaction + " contradicts the stored rows: " + cause.getMessage();
        return now.relation().schema().equals(table.relation().schema())
                ? ErrorCode.SOURCE_DIFFERS
                        .error(reason, cause)
                        .with(Fact.TABLE, table.name())
                        .with(Fact.KEY, cause.facts().get(Fact.KEY))
                : Drift.loss(table, reason, now.describe()).with(Fact.TRANSACTION, transaction);
    }

    /** Takes out of the publication each table that is neither followed nor wanted. What is locked stays for now. */
    void prune(List<SourceTable> wanted) {
        publication.own().ifPresent(own -> prune(own, wanted));
    }

    private void prune(OwnPublication own, List<SourceTable> wanted) {
        Set<Long> unneeded = new LinkedHashSet<>(own.tables());
        for (SourceTable table : ingest.tables()) {
            Origin origin = Origin.of(table);
            boolean isListedWhole = unneeded.contains(origin.table())
                    && table.relation().schema().key().isPresent();
            unneeded.removeAll(isListedWhole ? Set.of(origin.table()) : origin.senders());
        }
        wanted.forEach(table -> TableDefinition.read(session, table.name())
                .ifPresent(
                        now -> unneeded.removeAll(OwnPublication.entriesFor(now).keySet())));
        if (!unneeded.isEmpty()) {
            // No crash may bring back a view of a table that has stopped sending.
            ingest.flush();
            unneeded.forEach(own::tryToDrop);
        }
    }

    private Optional<Discovery> examineColumns(SourceTable table, TableDefinition now) {
        try {
            return Optional.of(newlyChanged(table, now))
                    .filter(alteration -> !alteration.columns().isEmpty())
                    .map(alteration -> new Discovery(table, unused -> alteration.reportTo(ingest, table.number())));
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.SCHEMA_CHANGED) {
                throw e;
            }
            return Optional.of(loss(table, e));
        }
    }

    private Discovery loss(SourceTable table, LockstepException cause) {
        return new Discovery(table, unused -> ingest.lose(table.number(), cause));
    }

    /** Throws SCHEMA_CHANGED for a table that cannot be followed. */
    private Alteration newlyChanged(SourceTable table, TableDefinition now) {
        Drift drift = Drift.inCatalog(table, now);
        List<String> key = table.relation().schema().key().orElse(List.of()).stream()
                .map(column ->
                        now.streamedColumns().get(drift.places().get(column)).name())
                .toList();
        TableRequirements.findings(session, now, Set.copyOf(key)).stream()
                .findFirst()
                .ifPresent(refusal -> {
                    throw Drift.loss(table, refusal.problem(), now.describe());
                });
        Set<String> changed = new LinkedHashSet<>(drift.changed());
        changed.removeAll(table.altered());
        return new Alteration(changed, now.describe());
    }

    /** The table as it is now, unless it was given up or has had another snapshot. */
    private Optional<SourceTable> stillFollowed(SourceTable table) {
        return ingest.tables().stream()
                .filter(now -> now.number() == table.number()
                        && Origin.of(now).isOfSameSnapshot(Origin.of(table))
                        && now.relation().equals(table.relation()))
                .findFirst();
    }
}
