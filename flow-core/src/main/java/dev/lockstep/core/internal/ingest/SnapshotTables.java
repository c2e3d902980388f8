package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.catalog.LayoutChange;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.TableChanges;
import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The tables of a snapshot that is being written, each in the layout that it will have. */
final class SnapshotTables {
    private final TableResolvers resolvers;
    private final Map<Integer, Copy> copies = new TreeMap<>();

    private record Copy(LayoutChange change, TableResolver rows) {}

    SnapshotTables(TableResolvers resolvers) {
        this.resolvers = resolvers;
    }

    /** Empties the table, unless the copy is only of its stale partitions. */
    void add(StoredTable table, TypedTable copy) {
        LayoutChange change = new LayoutChange(table.layout(), copy);
        if (copy.stalePartitions().isEmpty()) {
            put(table, change, change.ofSnapshot()).forgetRows();
        } else if (copy.stalePartitions().equals(table.asStored().stalePartitions())) {
            put(table, change, table.layout().from(copy.origin()));
        } else {
            throw new IllegalStateException("a partial snapshot holds exactly the stale partitions");
        }
    }

    /** Marks some columns as altered, and tells whether the snapshot holds their table. */
    boolean alter(StoredTable table, Set<String> columns) {
        Copy copy = copies.get(table.number());
        if (copy != null) {
            put(table, copy.change, copy.rows.layout().altering(columns));
        }
        return copy != null;
    }

    private TableResolver put(StoredTable table, LayoutChange change, TableLayout layout) {
        TableResolver rows = resolvers.create(change.applyTo(table, layout));
        copies.put(table.number(), new Copy(change, rows));
        return rows;
    }

    @Nullable
    TableResolver resolverOf(int table) {
        Copy copy = copies.get(table);
        return copy == null ? null : copy.rows;
    }

    /** Whether it holds stale partitions and nothing else. */
    boolean isPartial() {
        return !copies.isEmpty()
                && copies.values().stream()
                        .allMatch(copy -> copy.change.next().stalePartitions().isPresent());
    }

    List<TableChanges.Layout> layouts() {
        return copies.values().stream()
                .map(copy -> new TableChanges.Layout(copy.change, copy.rows.layout()))
                .toList();
    }
}
