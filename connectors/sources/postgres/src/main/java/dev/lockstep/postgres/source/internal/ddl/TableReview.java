package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.format.error.Finding;
import dev.lockstep.postgres.source.internal.catalog.DdlTrigger;
import dev.lockstep.postgres.source.internal.catalog.DefinitionChange;
import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.StoredColumn;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.setup.PostgresTableRequirements;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Decides what the catalog means for the followed tables. It only reads, so that all its answers can come from one snapshot.
 *
 * @param trigger see {@link DdlTrigger#stamp}
 * @param expired the tables whose {@link GracePeriod} is over, by number
 */
record TableReview(
        StoreDetails store, PostgresSession session, Publication publication, long trigger, Set<Integer> expired) {
    /** What is to be done with one table. */
    sealed interface Verdict {}

    /** Its rows may have changed with no event, so it must be copied again. */
    record Repair(TypedTable table, String cause) implements Verdict {}

    /** It needs a repair, or its partitions have changed, but not before the trigger's next message about it. */
    record Deferral(TypedTable table) implements Verdict {}

    /**
     * Its stored values stand, apart from those of some partitions.
     *
     * @param next with its present origin, and with its present definition if that matters
     * @param rewritten by OID, why a partition is stale.
     * @param awaited the columns that are gone, and whose readers wait for another to take the name
     */
    record InPlace(
            TypedTable table, TypedTable next, TableDefinition now, Map<Long, String> rewritten, Set<String> awaited)
            implements Verdict {}

    /** @param reached present once the stream has reached the DDL, with what the trigger said of it */
    Verdict of(TypedTable table, Optional<TableDefinition> found, Optional<DdlMessage> reached) {
        TableOrigin origin = TableOrigin.of(table);
        // No message names a table when another takes a name that it has already given up.
        boolean mayDefer = reached.isEmpty()
                && trigger != DdlTrigger.ABSENT
                && trigger == origin.trigger()
                && (store.namesInUse(table).equals(Set.of(table.name()))
                        || found.filter(now -> now.oid() == origin.table()).isPresent());
        if (found.isEmpty()) {
            return mayDefer ? new Deferral(table) : new Repair(table, TableLoss.reasonForAbsence(table));
        }
        TableDefinition now = found.get();
        SilentChanges changes = new SilentChanges(session, table, now, publication);
        Optional<String> unannounced = changes.inPublication();
        if (unannounced.isPresent()) {
            return new Repair(table, unannounced.get());
        }
        DefinitionChange change = new DefinitionChange(table, now);
        Set<String> awaited = awaitedColumns(table, change);
        Optional<String> cause = changes.inDefinition()
                // No definition can have the other differences and still have these columns.
                .or(() -> Optional.of(awaited)
                        .filter(unused -> !awaited.isEmpty() && !change.differsOnlyInGone())
                        .map(TableReview::dropped))
                .or(() -> PostgresTableRequirements.ofStream(session, table, now, publication).stream()
                        .map(Finding::problem)
                        .findFirst())
                .or(() -> reached.flatMap(message -> undone(message, now)));
        if (cause.isPresent()) {
            return mayDefer ? new Deferral(table) : new Repair(table, cause.get());
        }
        Map<Long, String> rewritten = new TreeMap<>(changes.rewrittenPartitions());
        reached.ifPresent(message -> now.partitions().stream()
                .filter(partition -> message.unlogged().contains(partition.oid()))
                .forEach(partition ->
                        rewritten.put(partition.oid(), "the partition " + partition.sqlName() + " was unlogged")));
        if (mayDefer
                && (!rewritten.isEmpty()
                        || !table.altered().containsAll(awaited)
                        || !origin.partitions().equals(stampsOf(now.partitions())))) {
            return new Deferral(table);
        }
        Optional<TypedTable> redefined = change.difference()
                .filter(unused -> awaited.isEmpty())
                .map(difference -> change.redefinedInPlace(session, difference));
        TableOrigin next = change.originInPlace(redefined.isPresent(), publication, rewritten.keySet(), trigger);
        return new InPlace(table, redefined.orElse(table).withOrigin(next.text()), now, rewritten, awaited);
    }

    private Set<String> awaitedColumns(TypedTable table, DefinitionChange change) {
        Set<String> gone = change.gone().map(StoredColumn::name).collect(Collectors.toCollection(TreeSet::new));
        return !expired.contains(table.number()) && gone.stream().anyMatch(column -> store.isRead(table, column))
                ? gone
                : Set.of();
    }

    static String dropped(Set<String> columns) {
        return (columns.size() == 1 ? "the column %s was dropped" : "the columns %s were dropped")
                .formatted(String.join(", ", columns));
    }

    /** The DDL of which only the trigger can tell, since later DDL has removed every sign of it. */
    private static Optional<String> undone(DdlMessage message, TableDefinition now) {
        if (message.unlogged().contains(now.oid())) {
            return Optional.of("it was unlogged");
        }
        return now.partitionOids().containsAll(message.attached())
                ? Optional.empty()
                : Optional.of("another table was attached to it");
    }

    private static Map<Long, Long> stampsOf(List<Partition> partitions) {
        return partitions.stream().collect(Collectors.toMap(Partition::oid, Partition::stamp));
    }
}
