package dev.lockstep.debezium.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.source.SourceTable;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Looks in the catalog for what no event shows. The catalog is ahead of the stream, whose backlog from before the DDL is
 * still good, so each discovery waits until the stream has passed a marker that was emitted after the look.
 */
final class CatalogWatch {
    private final Ingest ingest;
    private final Session session;
    private final Publication publication;
    private final PartitionWatch partitions;
    private final Queue<Look> waiting = new ArrayDeque<>();

    private record Look(long marker, List<Discovery> discoveries) {}

    /** What is to be said of a table as it was followed at the look. */
    private record Discovery(SourceTable table, Consumer<SourceTable> report, Runnable afterwards) {
        Discovery(SourceTable table, Runnable report) {
            this(table, followed -> report.run(), () -> {});
        }
    }

    CatalogWatch(Run run, Session session) {
        this.ingest = run.ingest();
        this.session = session;
        this.publication = new Publication(session, run.slot());
        this.partitions = new PartitionWatch(run, session, publication);
    }

    PartitionWatch partitions() {
        return partitions;
    }

    /** Examines every followed table, and gives the marker. */
    long look() {
        publication.requireWhole();
        List<Discovery> discoveries = ingest.tables().stream()
                .flatMap(table -> Stream.concat(examine(table).stream(), examinePartitions(table).stream()))
                .toList();
        long marker = Attachment.emitMarker(session);
        if (!discoveries.isEmpty()) {
            waiting.add(new Look(marker, discoveries));
        }
        return marker;
    }

    /** Reports the discoveries whose time has come. Call it between transactions. */
    void reach(Position position) {
        while (!waiting.isEmpty() && !position.isBefore(waiting.element().marker)) {
            for (Discovery discovery : waiting.remove().discoveries) {
                stillFollowed(discovery.table).ifPresent(discovery.report);
                discovery.afterwards.run();
            }
        }
    }

    /**
     * Deals with a change that does not fit its table, so that its transaction gets further the next time. DDL that no
     * event shows may be the cause, and if so its time has come. Failing that, the table is lost.
     */
    void settle(SourceTable misfit, LockstepException cause, String transaction) {
        stillFollowed(misfit).ifPresent(table -> {
            if (cause.code() == ErrorCode.SCHEMA_CHANGED) {
                ingest.lose(table.number(), cause.with(Fact.TRANSACTION, transaction));
            } else {
                examine(table)
                        .ifPresentOrElse(
                                discovery -> discovery.report.accept(table),
                                () -> ingest.lose(table.number(), contradiction(table, cause, transaction)));
            }
        });
    }

    private LockstepException contradiction(SourceTable table, LockstepException cause, String transaction) {
        String reason = "transaction " + transaction + " contradicts the stored rows: " + cause.getMessage();
        if (Origin.of(table).partitions().containsValue(Origin.UNCOUNTED)) {
            return Drift.loss(table, "a new partition seems to have been attached with rows in it, since " + reason);
        }
        TableDefinition now = TableDefinition.require(session, table);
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

    private Optional<Discovery> examine(SourceTable table) {
        return orLoss(
                table,
                () -> Optional.of(newlyChanged(table))
                        .filter(alteration -> !alteration.columns().isEmpty())
                        .map(alteration -> new Discovery(table, () -> alteration.reportTo(ingest, table.number()))));
    }

    private Optional<Discovery> examinePartitions(SourceTable table) {
        if (!table.relation().isPartitioned()) {
            return Optional.empty();
        }
        return orLoss(
                table,
                () -> TableDefinition.read(session, Origin.of(table).table())
                        .flatMap(now -> partitions.look(table, now))
                        .map(step -> new Discovery(table, step, () -> partitions.forget(table.number()))));
    }

    private Optional<Discovery> orLoss(SourceTable table, Supplier<Optional<Discovery>> examination) {
        try {
            return examination.get();
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.SCHEMA_CHANGED) {
                throw e;
            }
            return Optional.of(new Discovery(table, () -> ingest.lose(table.number(), e)));
        }
    }

    /** Throws SCHEMA_CHANGED for a table that cannot be followed. */
    private Alteration newlyChanged(SourceTable table) {
        TableDefinition now = TableDefinition.require(session, table);
        Drift drift = Drift.inCatalog(table, now);
        if (publication.membershipOf(now) != Origin.of(table).membership()) {
            throw Drift.loss(
                    table,
                    now.isPartitioned() && !publication.includes(now.oid())
                            ? "the publication " + publication.name()
                                    + " does not list it whole, as for want of a primary key,"
                                    + " and its partitions or their entries have changed"
                            : "it was taken out of the publication " + publication.name());
        }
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
