package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.postgres.source.internal.catalog.OwnPublication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Takes out of Lockstep's own publication what the store does not need, and what would harm the application there. */
record PublicationPruner(FollowContext context, PostgresSession session, OwnPublication publication) {
    /** A table that is locked stays for now. A wanted one without a replica identity goes, since its UPDATEs would fail. */
    void prune(List<TypedTable> wanted) {
        Set<Long> unneeded = new LinkedHashSet<>(publication.tables());
        for (TypedTable table : context.followed()) {
            TableOrigin origin = TableOrigin.of(table);
            boolean isListedWhole = unneeded.contains(origin.table())
                    && table.relation().schema().key().isPresent();
            unneeded.removeAll(isListedWhole ? Set.of(origin.table()) : origin.senders());
        }
        for (TypedTable table : wanted) {
            TableDefinition.find(session, table, context.store().namesInUse(table))
                    .filter(TableDefinition::identifiesRows)
                    .ifPresent(now ->
                            unneeded.removeAll(OwnPublication.entriesFor(now).keySet()));
        }
        if (!unneeded.isEmpty()) {
            // No crash may bring back a view of a table that has stopped sending.
            context.writer().flush();
            unneeded.forEach(publication::tryToDrop);
        }
    }
}
