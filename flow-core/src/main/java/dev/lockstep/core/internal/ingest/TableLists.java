package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.source.SourceTable;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One source's tables, as {@link dev.lockstep.spi.source.StoreState} lists them. */
record TableLists(List<SourceTable> followed, List<SourceTable> wanted, List<SourceTable> former) {
    static final TableLists EMPTY = new TableLists(List.of(), List.of(), List.of());

    static TableLists of(StoreCatalog catalog, List<StoredTable> tables, Predicate<StoredTable> isFollowed) {
        Set<RelationName> current = tables.stream()
                .filter(table -> isFollowed.test(table) || table.wanted().isPresent())
                .map(StoredTable::name)
                .collect(Collectors.toSet());
        return new TableLists(
                tables.stream()
                        .filter(isFollowed)
                        .<SourceTable>map(StoredTable::asStored)
                        .toList(),
                tables.stream()
                        .<SourceTable>flatMap(table -> catalog.nextSnapshotOf(table).stream())
                        .toList(),
                tables.stream()
                        .filter(table -> !current.contains(table.name()))
                        .<SourceTable>map(StoredTable::asStored)
                        .toList());
    }
}
