package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.catalog.LayoutChange;
import dev.lockstep.core.internal.catalog.Repairs;
import dev.lockstep.core.internal.catalog.Replanning;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.TableChanges;
import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.core.internal.catalog.UnreadColumns;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.pipeline.Pipeline;
import dev.lockstep.core.internal.store.AlteredCells;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceTable;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.KeyedRows;
import dev.lockstep.transaction.internal.Storage;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Changes stored tables with nothing read from their source. Each change of rows is a version with no transaction, and commits
 * together with its catalog.
 *
 * @param open the source's transaction, which must have no pending writes
 */
record TableMigrations(
        Storage storage, Pipeline pipeline, CurrentCatalog catalog, FlowTransaction open, Predicate<UUID> hasFailed) {
    void redefine(List<TypedTable> redefined) {
        long version = begin();
        StoreCatalog held = catalog.get();
        List<TableChanges.Layout> layouts = new ArrayList<>();
        boolean hasWritten = false;
        for (TypedTable next : redefined) {
            StoredTable table = stored(next);
            if (!table.takesChanges()) {
                continue;
            }
            LayoutChange change = new LayoutChange(table.layout(), next);
            Optional<TableLayout> layout = change.inPlace();
            if (layout.filter(change::rewritesRows).isPresent()) {
                // Rows that a failed rewrite leaves half written are never read, and go with the next snapshot.
                hasWritten = true;
                layout = layout.filter(after -> rewrite(table, change, after)).map(after -> after.committedAt(version));
            }
            if (layout.isEmpty()) {
                held = Repairs.ofTable(held, table.number(), version, change.cause(), hasFailed);
            }
            layouts.add(new TableChanges.Layout(change, layout.orElseGet(change::withoutValues)));
        }
        finish(TableChanges.redefine(held, layouts, version, hasFailed), hasWritten);
    }

    /** Tells whether all rows fit the new definition. */
    private boolean rewrite(StoredTable table, LayoutChange change, TableLayout after) {
        try (FlowTransaction old = storage.begin(storage.lastCommit().version())) {
            return new RowRewrite(change, after).apply(old.source(table.number()), open.source(table.number()));
        }
    }

    void removeRows(TypedTable reported, Predicate<byte[]> isDropped, String cause) {
        long version = begin();
        StoredTable table = stored(reported);
        if (table.takesChanges()) {
            Projection toColumns = new Projection(table.layout().slots());
            StoreCatalog noted = TableChanges.note(catalog.get(), table.number(), reported.origin());
            if (remove(table, row -> isDropped.test(toColumns.apply(row)))) {
                finish(Repairs.ofRows(noted, table.number(), version, cause, hasFailed), true);
            } else {
                catalog.change(noted);
            }
        }
    }

    void repairPartitions(TypedTable reported, Set<Long> partitions, boolean mayHaveRows, String cause) {
        long version = begin();
        StoredTable table = stored(reported);
        if (table.takesChanges()) {
            PartitionCells cells = PartitionCells.ofStoredRows(table.layout());
            boolean hadRows = mayHaveRows && remove(table, row -> partitions.contains(cells.partitionOf(row)));
            StoreCatalog noted = TableChanges.note(catalog.get(), table.number(), reported.origin());
            finish(Repairs.ofPartitions(noted, table.number(), partitions, version, cause, hasFailed), hadRows);
        }
    }

    /** Tells whether there were any such rows. Hooks are not run, since the source has sent no deletion. */
    private boolean remove(StoredTable table, Predicate<byte[]> isChosen) {
        KeyedRows rows = open.source(table.number());
        boolean found = false;
        for (Iterator<StoredRow> all = rows.all(); all.hasNext(); ) {
            StoredRow row = all.next();
            if (isChosen.test(row.row())) {
                rows.remove(row.key());
                found = true;
            }
        }
        return found;
    }

    /** Rewrites some tables' rows, by their numbers, without the columns that their new layouts omit. */
    void shed(Map<Integer, TableLayout> layouts) {
        long version = begin();
        layouts.forEach((table, layout) -> AlteredCells.blank(layout, open.source(table)));
        commit(UnreadColumns.shed(catalog.get(), layouts, version));
        // That version's log entry holds the shed values. Retention spares the log's last file, so start another.
        storage.sealLog();
        catalog.changeWithEmptyVersion(catalog.get());
    }

    StoredTable stored(SourceTable table) {
        return catalog.get().tables().get(table.number());
    }

    /** Gives the version that the change will have, if it needs one. */
    private long begin() {
        pipeline.publish();
        open.updateVersion(storage.lastCommit().version());
        return nextVersion();
    }

    long nextVersion() {
        return storage.lastCommit().version() + 1;
    }

    /** Logs a version only if rows have changed or a repair ends, since each version is a revision of every view. */
    private void finish(StoreCatalog changed, boolean hasWritten) {
        long version = nextVersion();
        StoreCatalog settled = Repairs.settle(changed, version);
        if (hasWritten || Replanning.needsVersion(settled, version)) {
            commit(TableChanges.assignBases(settled, version));
            pipeline.catchUpSome();
        } else {
            catalog.change(changed);
        }
    }

    private void commit(StoreCatalog next) {
        Commit last = pipeline.lastCommit();
        catalog.changeWithVersion(next, () -> open.commitVersion(last.tick(last.now())));
        open.discard();
    }
}
