package dev.lockstep.postgres.source.internal.ddl;

import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.postgres.source.internal.catalog.DeadCatalogRows;
import dev.lockstep.postgres.source.internal.catalog.FormerChildren;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Notices a table that became a partition or a child, and was removed again, between two looks. That writes no row of the parent.
 * It leaves a {@linkplain DeadCatalogRows dead row} in {@code pg_inherits}, and has the server {@linkplain #parseTime parse anew} the
 * statements that name the parent.
 */
final class ChildWatch {
    private final FollowContext context;
    private final PostgresSession session;
    private final PartitionWatch partitions;
    private final DeadCatalogRows deadRows;

    /** By table, the parse time from before its last check. */
    private final Map<Integer, String> parseTimes = new HashMap<>();

    ChildWatch(FollowContext context, PostgresSession session, PartitionWatch partitions) {
        this.context = context;
        this.session = session;
        this.partitions = partitions;
        deadRows = new DeadCatalogRows(session);
    }

    /**
     * A term for a prepared statement, whose value changes after any DDL on some tables, and sometimes without. The server
     * reads the literal {@code 'now'} when it parses the statement, which it does again once a table that it names has changed.
     * A name in a literal takes no lock.
     */
    static String parseTime(Collection<Long> tables) {
        return tables.isEmpty()
                ? "''"
                : tables.stream()
                        .map(table -> "'" + table + "'::regclass")
                        .collect(joining(", ", "CASE WHEN ARRAY[", "] IS NOT NULL THEN 'now'::timestamptz::text END"));
    }

    /**
     * Has a table repaired if it has lost a child that no look saw. Call it after a look, and before the transactions that it covers.
     *
     * @param isAnnounced whether the event trigger has told of all DDL since the last check, so that the stream will place it
     */
    void check(TypedTable table, boolean isAnnounced) {
        TableOrigin origin = TableOrigin.of(table);
        FormerChildren known = origin.traces().formerChildren();
        DeadCatalogRows.Children found = find(table, origin, isAnnounced);
        TypedTable checked = table.withOrigin(
                origin.with(new FormerChildren(found.stamps(), known.losses() + (found.isLoss() ? 1 : 0)))
                        .text());
        if (found.isLoss() && !table.relation().isPartitioned()) {
            context.reporter().needsRepair(table, "another table has inherited from it");
        } else if (found.isLoss() && table.stalePartitions().isEmpty()) {
            partitions.repairAfterLoss(checked);
        } else if (!checked.equals(table)) {
            context.reporter().originChanged(table, checked.origin());
        }
    }

    /** A stamp that is new while no DDL has touched the table is no loss, as when a detached table is dropped. */
    private DeadCatalogRows.Children find(TypedTable table, TableOrigin origin, boolean isAnnounced) {
        if (!isAnnounced && !mayHaveChildren(table)) {
            return deadRows.compareChildrenWith(origin, context.stop());
        }
        String statement = "SELECT " + parseTime(deadRows.parentsIn(origin.table()));
        String last = parseTimes.put(table.number(), session.queryPrepared(statement, row -> row.getString(1)));
        Map<Long, Long> stamps = deadRows.formerChildrenOf(origin.table());
        return isAnnounced
                        || stamps.isEmpty()
                        || session.queryPrepared(statement, row -> row.getString(1))
                                .equals(last)
                ? new DeadCatalogRows.Children(stamps, false)
                : deadRows.compareChildrenWith(origin, context.stop());
    }

    /** The former children that may still exist, with the partitions that are about to be among them. */
    static Set<Long> detachedFrom(TypedTable table, TableDefinition now) {
        TableOrigin origin = TableOrigin.of(table);
        Set<Long> detached = new HashSet<>(origin.partitions().keySet());
        now.partitionOids().forEach(detached::remove);
        origin.traces().formerChildren().stamps().forEach((child, stamp) -> {
            if (stamp != 0) {
                detached.add(child);
            }
        });
        return detached;
    }

    /** Any other table gets a new row in {@code pg_class} with its first child, which the look's stamps show. */
    static boolean mayHaveChildren(TypedTable table) {
        TableOrigin.Traces traces = TableOrigin.of(table).traces();
        return table.relation().isPartitioned()
                || traces.hasHadChildren()
                || !traces.formerChildren().stamps().isEmpty();
    }
}
