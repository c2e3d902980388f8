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

/**
 * Looks in the catalog for what no event shows. The catalog is ahead of the stream, whose backlog from before the DDL is
 * still good, so each discovery waits until the stream has passed a marker that was emitted after the look.
 */
final class CatalogWatch {
    private final Ingest ingest;
    private final Session session;
    private final Publication publication;
    private final Queue<Look> waiting = new ArrayDeque<>();

    private record Look(long marker, List<Discovery> discoveries) {}

    /** What is to be said of a table as it was followed at the look. */
    private record Discovery(SourceTable table, Runnable report) {}

    CatalogWatch(Ingest ingest, Session session, Publication publication) {
        this.ingest = ingest;
        this.session = session;
        this.publication = publication;
    }

    /** Examines every followed table, and gives the marker. */
    long look() {
        publication.requireWhole();
        List<Discovery> discoveries = ingest.tables().stream()
                .flatMap(table -> examine(table).stream())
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
                if (stillFollowed(discovery.table).isPresent()) {
                    discovery.report.run();
                }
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
                                discovery -> discovery.report.run(),
                                () -> ingest.lose(table.number(), contradiction(table, cause, transaction)));
            }
        });
    }

    private LockstepException contradiction(SourceTable table, LockstepException cause, String transaction) {
        String reason = "transaction " + transaction + " contradicts the stored rows: " + cause.getMessage();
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
        Set<Long> unneeded = new LinkedHashSet<>(publication.tables());
        ingest.tables().forEach(table -> unneeded.remove(Origin.of(table).table()));
        wanted.forEach(
                table -> TableDefinition.read(session, table.name()).ifPresent(now -> unneeded.remove(now.oid())));
        if (!unneeded.isEmpty()) {
            // No crash may bring back a view of a table that has stopped sending.
            ingest.flush();
            unneeded.forEach(publication::tryToDrop);
        }
    }

    private Optional<Discovery> examine(SourceTable table) {
        try {
            Alteration alteration = newlyChanged(table);
            return alteration.columns().isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Discovery(table, () -> alteration.reportTo(ingest, table.number())));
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
            throw Drift.loss(table, "it was taken out of the publication " + publication.name());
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
                        && now.origin().equals(table.origin())
                        && now.relation().equals(table.relation()))
                .findFirst();
    }
}
