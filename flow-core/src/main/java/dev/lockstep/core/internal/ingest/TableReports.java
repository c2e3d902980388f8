package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.catalog.Repairs;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.TableChanges;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceTable;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Takes what one source reports of its tables into the catalog. Reports that change stored rows go to {@link TableMigrations}. */
record TableReports(String source, Ingestion ingestion, TableMigrations migrations) implements ReporterDetails {
    @Override
    public void columnsChanged(SourceTable table, Set<String> columns, String definition) {
        if (!ingestion.altersCopy(migrations.stored(table), columns)) {
            changeCatalog(
                    (catalog, version) -> TableChanges.alter(catalog, table.number(), columns, version, definition));
        }
    }

    @Override
    public void originChanged(SourceTable table, String origin) {
        changeCatalog((catalog, version) -> TableChanges.note(catalog, table.number(), origin));
    }

    @Override
    public void lost(SourceTable table, LockstepException cause) {
        changeCatalog((catalog, version) -> TableChanges.lose(catalog, table.number(), version, cause));
    }

    @Override
    public void cannotSnapshot(SourceTable table, LockstepException cause) {
        changeCatalog((catalog, version) -> TableChanges.refuse(catalog, table.number(), cause));
    }

    @Override
    public void needsRepair(SourceTable table, String cause) {
        changeCatalog(
                (catalog, version) -> Repairs.ofTable(catalog, table.number(), version, cause, migrations.hasFailed()));
    }

    @Override
    public void awaitColumns(TypedTable table, Set<String> columns, String cause) {
        ingestion.requireBetweenTransactions();
        changeCatalog((catalog, version) ->
                Repairs.ofColumns(catalog, table.number(), columns, version, cause, migrations.hasFailed()));
    }

    @Override
    public void startOver(String cause) {
        ingestion.requireBetweenTransactions();
        changeCatalog((catalog, version) -> Repairs.ofSource(catalog, source, version, cause, migrations.hasFailed()));
    }

    @Override
    public void redefine(List<TypedTable> redefined) {
        ingestion.requireBetweenTransactions();
        migrations.redefine(redefined.stream().map(ingestion::narrowed).toList());
    }

    @Override
    public void removeRows(TypedTable table, Predicate<byte[]> isDropped, String cause) {
        ingestion.requireBetweenTransactions();
        if (ingestion.mayRedact()) {
            needsRepair(table, cause + ", and an interceptor may have redacted the values that tell its rows");
        } else {
            migrations.removeRows(table, isDropped, cause);
        }
    }

    @Override
    public void repairPartitions(TypedTable table, Set<Long> partitions, boolean mayHaveRows, String cause) {
        ingestion.requireBetweenTransactions();
        migrations.repairPartitions(table, partitions, mayHaveRows, cause);
    }

    /** @param change is also given the next version, which is the first that the report concerns */
    private void changeCatalog(BiFunction<StoreCatalog, Long, StoreCatalog> change) {
        ingestion.flush();
        CurrentCatalog catalog = migrations.catalog();
        catalog.change(change.apply(catalog.get(), migrations.nextVersion()));
    }
}
