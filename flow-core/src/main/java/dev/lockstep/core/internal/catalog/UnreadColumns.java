package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Finds the columns of a live database that the store holds though no view reads them and no flow declares them. */
public final class UnreadColumns {
    private UnreadColumns() {}

    /** Those of a table's columns that need not be kept if these are. */
    public static Set<String> besides(Relation table, Set<String> needed) {
        Schema schema = table.schema();
        Set<String> unread = new TreeSet<>(schema.names());
        unread.removeAll(needed);
        schema.key()
                .orElse(List.of())
                .forEach(column -> unread.remove(schema.names().get(column)));
        if (table.isPartitioned()) {
            unread.remove(Relation.PARTITION.name());
        }
        return unread;
    }

    /** @param declared by table, the columns that a flow declares */
    public static Set<String> of(StoreCatalog catalog, StoredTable table, Map<RelationName, Set<String>> declared) {
        Set<String> unread = besides(table.asStored().relation(), needed(catalog, table, declared));
        unread.removeAll(table.layout().omitted());
        return unread;
    }

    /** A redefined table without the columns that were kept only because they were in its former key. */
    public static TypedTable withoutFormerKey(
            StoreCatalog catalog, TypedTable next, Map<RelationName, Set<String>> declared) {
        StoredTable table = catalog.tables().get(next.number());
        if (next.redefinition().isEmpty() || table.keepsUnread()) {
            return next;
        }
        Schema before = table.layout().schema();
        Set<String> formerKey =
                new HashSet<>(Lists.pick(before.names(), before.key().orElse(List.of())));
        Set<String> needed = needed(catalog, table, declared);
        formerKey.removeAll(needed);
        Set<String> omitted = new HashSet<>(next.omitted());
        Map<String, String> formerNames = next.redefinition().get().formerNames();
        besides(next.relation(), needed).stream()
                .filter(column -> formerKey.contains(formerNames.get(column)))
                .forEach(omitted::add);
        return next.withOmitted(omitted);
    }

    private static Set<String> needed(
            StoreCatalog catalog, StoredTable table, Map<RelationName, Set<String>> declared) {
        Set<String> needed = new HashSet<>(catalog.columnsRead(table));
        declared.forEach((name, columns) -> {
            if (table.wasCalled(name)) {
                columns.forEach(column -> table.presentName(column).ifPresent(needed::add));
            }
        });
        return needed;
    }

    /** The catalog once a version has taken some columns out of some tables' rows. */
    public static StoreCatalog shed(StoreCatalog before, Map<Integer, TableLayout> layouts, long version) {
        StoreCatalog catalog = before;
        for (Map.Entry<Integer, TableLayout> table : layouts.entrySet()) {
            catalog = catalog.with(
                    before.tables().get(table.getKey()).with(table.getValue()).shedAt(version));
        }
        return catalog;
    }

    /** The newest version that has shed values which may still lie in the log or in old runs, or 0. */
    public static long awaitingPurge(StoreCatalog catalog) {
        long version = 0;
        for (StoredTable table : catalog.tables()) {
            version = Math.max(version, table.shedVersion());
        }
        return version;
    }

    /** The catalog once a checkpoint has left nothing of what was shed up to a version. */
    public static StoreCatalog purged(StoreCatalog before, long version) {
        StoreCatalog catalog = before;
        for (StoredTable table : before.tables()) {
            if (table.shedVersion() > 0 && table.shedVersion() <= version) {
                catalog = catalog.with(table.shedAt(0));
            }
        }
        return catalog;
    }
}
