package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.pipeline.Pipeline;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.source.SourceTable;
import dev.lockstep.transaction.internal.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What the store tells one source of its position and its tables. */
final class SourceState implements StoreDetails {
    private final String source;
    private final Storage storage;
    private final Pipeline pipeline;
    private final CurrentCatalog currentCatalog;
    private boolean canResume;

    // These three are volatile because any thread may use them without the engine's lock.
    private volatile TableLists tableLists = TableLists.EMPTY;
    private volatile Map<Integer, Set<String>> columnsRead = Map.of();
    private volatile Runnable onTablesChanged = () -> {};

    SourceState(String source, Storage storage, Pipeline pipeline, CurrentCatalog currentCatalog) {
        this.source = source;
        this.storage = storage;
        this.pipeline = pipeline;
        this.currentCatalog = currentCatalog;
    }

    /** @param own the source's tables in the catalog */
    void follow(StoreCatalog catalog, List<StoredTable> own, Predicate<StoredTable> isFollowed) {
        TableLists next = TableLists.of(catalog, own, isFollowed);
        columnsRead = own.stream().collect(Collectors.toMap(StoredTable::number, catalog::columnsRead));
        if (!next.equals(tableLists) || canResume != catalog.canResume(source)) {
            tableLists = next;
            canResume = catalog.canResume(source);
            onTablesChanged.run();
        }
    }

    boolean canResume() {
        return canResume;
    }

    @Override
    public void onTablesChanged(Runnable action) {
        onTablesChanged = action;
    }

    @Override
    public UUID storeId() {
        return currentCatalog.get().storeId();
    }

    @Override
    public Path scratch() {
        return storage.scratch();
    }

    @Override
    public List<SourceTable> followed() {
        return tableLists.followed();
    }

    @Override
    public List<SourceTable> wanted() {
        return tableLists.wanted();
    }

    @Override
    public List<SourceTable> former() {
        return tableLists.former();
    }

    @Override
    public boolean isRead(SourceTable table, String column) {
        return columnsRead.getOrDefault(table.number(), Set.of()).contains(column);
    }

    @Override
    public List<Caveat> caveats(SourceTable table) {
        return caveatsOf(stored(table));
    }

    List<Caveat> caveatsOf(StoredTable table) {
        return currentCatalog.caveats().read().stream()
                .flatMap(caveat -> table.own(caveat).stream())
                .toList();
    }

    private StoredTable stored(SourceTable table) {
        return currentCatalog.get().tables().get(table.number());
    }

    @Override
    public Set<RelationName> namesInUse(SourceTable table) {
        Set<RelationName> names = currentCatalog.get().namesOf(table.number());
        return names.isEmpty() ? Set.of(stored(table).name()) : names;
    }

    @Override
    public Optional<String> position() {
        return canResume ? lastPosition() : Optional.empty();
    }

    @Override
    public Optional<String> abandonedPosition() {
        return currentCatalog.get().startingOver().contains(source) ? lastPosition() : Optional.empty();
    }

    private Optional<String> lastPosition() {
        return Optional.ofNullable(pipeline.lastCommit().positions().get(source));
    }
}
