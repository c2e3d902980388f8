package dev.lockstep.core.internal.ingest;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.LayoutChange;
import dev.lockstep.core.internal.catalog.Repairs;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.TableChanges;
import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.core.internal.catalog.UnreadColumns;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.hooks.TableHooks;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.pipeline.Pipeline;
import dev.lockstep.core.internal.pipeline.Takeovers;
import dev.lockstep.core.internal.store.Progress;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.internal.source.ChangeTarget;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.SourceTable;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers one source's events in a {@link FlowTransaction}, so that only whole, valid transactions reach the log. */
public final class Ingestion implements StoreDetails, ChangeWriter, ReporterDetails, ChangeTarget, AutoCloseable {
    private static final int EVENTS_BETWEEN_REPORTS = 1024;

    private final Pipeline pipeline;
    private final CurrentCatalog currentCatalog;
    private final Takeovers takeovers;
    private final Views views;
    private final Map<RelationName, Set<String>> declared;
    private final String source;
    private final Interceptors interceptors;
    private final Storage storage;
    private final Clock clock;
    private final Progress snapshotProgress;
    private final Progress transactionProgress;
    private final SourceMonitor monitor;
    private final FlowTransaction open;
    private final TableMigrations migrations;
    /** By number, the tables as they were when their resolvers were made. */
    private final Map<Integer, StoredTable> resolved = new HashMap<>();
    /** By number, and null for a table that is not followed. */
    private @Nullable TableResolver[] followed = {};

    /** The tables of the open snapshot, by number, or null if none is open. */
    private @Nullable Map<Integer, TableResolver> snapshot;
    /** By number, how each of them continues the stored one. */
    private final Map<Integer, LayoutChange> copies = new TreeMap<>();

    /** These two are volatile because any thread may ask for them. */
    private volatile TableLists tableLists = TableLists.EMPTY;

    private volatile Map<Integer, Set<String>> columnsRead = Map.of();

    private volatile Runnable onTablesChanged = () -> {};
    private boolean canResume;

    /** The changes in the open transaction or snapshot. */
    private long events;

    Ingestion(
            String source,
            ViewContext store,
            Views views,
            Pipeline pipeline,
            CurrentCatalog currentCatalog,
            Takeovers takeovers,
            Map<RelationName, Set<String>> declared) {
        Settings settings = store.settings();
        this.source = source;
        this.interceptors = settings.interceptors();
        this.views = views;
        this.declared = declared;
        this.pipeline = pipeline;
        this.currentCatalog = currentCatalog;
        this.takeovers = takeovers;
        this.storage = store.storage();
        this.clock = settings.clock();
        this.monitor = new SourceMonitor(clock);
        this.snapshotProgress = new Progress("snapshot", settings);
        this.transactionProgress = new Progress("a large transaction", settings);
        this.open = storage.begin(storage.lastCommit().version());
        this.migrations = new TableMigrations(storage, pipeline, currentCatalog, open, this::hasFailed);
    }

    /** Takes up a new catalog, in which tables may have come, gone or changed their layouts. */
    void follow(StoreCatalog catalog) {
        Predicate<StoredTable> isFollowed = table -> table.takesChanges() && catalog.canResume(source);
        List<StoredTable> own = catalog.tables().stream()
                .filter(table -> table.source().equals(source))
                .toList();
        followed = Arrays.copyOf(followed, catalog.tables().size());
        for (StoredTable table : own) {
            StoredTable known = resolved.put(table.number(), table);
            if (!isFollowed.test(table)) {
                followed[table.number()] = null;
            } else if (followed[table.number()] == null || !resolvesAlike(requireNonNull(known), table)) {
                followed[table.number()] = newResolver(table).lacking(table.stalePartitions());
            }
        }
        TableLists next = TableLists.of(catalog, own, isFollowed);
        columnsRead = own.stream().collect(Collectors.toMap(StoredTable::number, catalog::columnsRead));
        if (!next.equals(tableLists) || canResume != catalog.canResume(source)) {
            tableLists = next;
            canResume = catalog.canResume(source);
            onTablesChanged.run();
        }
    }

    private static boolean resolvesAlike(StoredTable known, StoredTable table) {
        return known.name().equals(table.name())
                && known.layout().equals(table.layout())
                && known.stalePartitions().equals(table.stalePartitions());
    }

    @Override
    public void onTablesChanged(Runnable action) {
        onTablesChanged = action;
    }

    private TableResolver newResolver(StoredTable table) {
        Optional<TableHooks> hooks = interceptors
                .forTable(table.name(), table.layout().schema())
                .map(own -> own.formerly(
                        table.formerNames().table(), table.formerNames().columns()));
        return new TableResolver(table.name(), table.layout(), open.source(table.number()), hooks)
                .tolerating(() -> caveatsOf(table));
    }

    boolean isBetweenTransactions() {
        return events == 0 && snapshot == null;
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

    private List<Caveat> caveatsOf(StoredTable table) {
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

    @Override
    public ChangeBatch newBatch() {
        return new EncodedBatch();
    }

    @Override
    public void write(ChangeBatch batch) {
        EncodedBatch.of(batch).drainTo(this);
    }

    @Override
    public void insert(int table, byte[] row) {
        change(table, row, rows -> rows.insert(row));
    }

    @Override
    public void update(int table, byte @Nullable [] before, byte[] after) {
        change(table, after, rows -> rows.update(before, after));
    }

    @Override
    public void delete(int table, byte[] before) {
        change(table, before, rows -> rows.delete(before));
    }

    @Override
    public void exchange(int table, byte[] before, byte @Nullable [] after) {
        change(table, before, rows -> rows.exchange(before, after));
    }

    @Override
    public void truncate(int table) {
        change(table, null, TableResolver::truncate);
    }

    @Override
    public void truncate(int table, Set<Long> partitions) {
        change(table, null, rows -> rows.truncate(partitions));
    }

    @Override
    public void requireColumnsOf(TypedTable table) {
        TableResolver rows = resolverFor(table.number());
        if (rows != null && !rows.layout().schema().equals(table.relation().schema())) {
            throw ErrorCode.SCHEMA_CHANGED
                    .error("the source wrote a row for the columns "
                            + table.relation().schema().describe() + ", but the table now has "
                            + rows.layout().schema().describe())
                    .with(Fact.TABLE, table.name());
        }
    }

    /** Null for a table whose changes are passed over. */
    private @Nullable TableResolver resolverFor(int table) {
        return snapshot == null ? followed[table] : snapshot.get(table);
    }

    /** @param row one that names the change's partition, unless it is a truncation */
    private void change(int table, byte @Nullable [] row, Consumer<TableResolver> change) {
        TableResolver rows = resolverFor(table);
        if (rows != null && (row == null || !rows.isStale(row))) {
            if (++events % EVENTS_BETWEEN_REPORTS == 0) {
                (snapshot == null ? transactionProgress : snapshotProgress).report(events, "rows so far");
            }
            change.accept(rows);
        }
    }

    @Override
    public void discard() {
        open.discard();
        for (TableResolver table : followed) {
            if (table != null) {
                table.endTransaction();
            }
        }
        snapshot = null;
        copies.clear();
        snapshotProgress.restart();
        transactionProgress.restart();
        events = 0;
    }

    @Override
    public void beginSnapshot(List<? extends SourceTable> tables) {
        requireBetweenTransactions();
        snapshot = new TreeMap<>();
        for (TypedTable copy : TypedTable.all(tables)) {
            StoredTable table = currentCatalog.get().tables().get(copy.number());
            if (!table.isReleased()) {
                LayoutChange change = new LayoutChange(table.layout(), narrowed(copy));
                copies.put(copy.number(), change);
                snapshot.put(copy.number(), beginCopy(table, copy, change));
            }
        }
    }

    private TableResolver beginCopy(StoredTable table, TypedTable copy, LayoutChange change) {
        if (copy.stalePartitions().isEmpty()) {
            TableResolver rows = newResolver(change.applyTo(table, change.ofSnapshot()));
            rows.forgetRows();
            return rows;
        }
        if (!copy.stalePartitions().equals(table.asStored().stalePartitions())) {
            throw new IllegalStateException("a partial snapshot holds exactly the stale partitions");
        }
        return newResolver(change.applyTo(table, table.layout().from(copy.origin())));
    }

    private TypedTable narrowed(TypedTable table) {
        return UnreadColumns.withoutFormerKey(currentCatalog.get(), table, declared);
    }

    private void requireBetweenTransactions() {
        if (!isBetweenTransactions()) {
            throw new IllegalStateException("a transaction or a snapshot is open");
        }
    }

    @Override
    public void commitSnapshot(Instant time, String sourcePosition) {
        List<TableChanges.Layout> copied = requireNonNull(snapshot, "no snapshot is open").entrySet().stream()
                .map(table -> new TableChanges.Layout(
                        requireNonNull(copies.get(table.getKey())),
                        table.getValue().layout()))
                .toList();
        flush();
        Commit commit = prepare(null, time, sourcePosition);
        currentCatalog.changeWithVersion(
                TableChanges.snapshot(currentCatalog.get(), source, copied, commit.version(), this::hasFailed),
                () -> open.commitVersion(commit));
        if (events > 0
                || copies.isEmpty()
                || copies.values().stream()
                        .anyMatch(copy -> copy.next().stalePartitions().isEmpty())) {
            snapshotProgress.finish(events);
        }
        discard();
        // One step finishes a small backfill before the first transaction comes, so that its view never lags.
        pipeline.catchUpSome();
        pipeline.guard().run(takeovers::promoteSuccessors);
    }

    @Override
    public void commit(@Nullable String transaction, @Nullable Instant time, String sourcePosition) {
        if (snapshot != null || !canResume) {
            throw new IllegalStateException("the snapshot must be committed first");
        }
        if (events == 0) {
            pipeline.advance(source, sourcePosition);
            return;
        }
        pipeline.commit(open, prepare(transaction, time == null ? clock.instant() : time, sourcePosition));
        discard();
    }

    /** Numbers the open transaction after any versions that other sources have made meanwhile, which touch none of its tables. */
    private Commit prepare(@Nullable String transaction, Instant time, String sourcePosition) {
        Commit commit = pipeline.lastCommit().next(source, transaction, time, sourcePosition);
        interceptors.beforeCommit(commit);
        open.updateVersion(storage.lastCommit().version());
        return commit;
    }

    private long nextVersion() {
        return storage.lastCommit().version() + 1;
    }

    @Override
    public void columnsChanged(SourceTable changed, Set<String> columns, String definition) {
        int table = changed.number();
        TableResolver copied = snapshot == null ? null : snapshot.get(table);
        if (snapshot != null && copied != null) {
            TableLayout layout = copied.layout().altering(columns);
            snapshot.put(table, newResolver(requireNonNull(copies.get(table)).applyTo(stored(changed), layout)));
        } else {
            changeCatalog(catalog -> TableChanges.alter(catalog, table, columns, nextVersion(), definition));
        }
    }

    @Override
    public void originChanged(SourceTable table, String origin) {
        changeCatalog(catalog -> TableChanges.note(catalog, table.number(), origin));
    }

    @Override
    public void lost(SourceTable table, LockstepException cause) {
        changeCatalog(catalog -> TableChanges.lose(catalog, table.number(), nextVersion(), cause));
    }

    @Override
    public void needsRepair(SourceTable table, String cause) {
        changeCatalog(catalog -> Repairs.ofTable(catalog, table.number(), nextVersion(), cause, this::hasFailed));
    }

    @Override
    public void startOver(String cause) {
        requireBetweenTransactions();
        changeCatalog(catalog -> Repairs.ofSource(catalog, source, nextVersion(), cause, this::hasFailed));
    }

    @Override
    public void redefine(List<TypedTable> redefined) {
        requireBetweenTransactions();
        migrations.redefine(redefined.stream().map(this::narrowed).toList());
    }

    @Override
    public void removeRows(TypedTable table, Predicate<byte[]> isDropped, String cause) {
        requireBetweenTransactions();
        migrations.removeRows(table, isDropped, cause);
    }

    @Override
    public void repairPartitions(TypedTable table, Set<Long> partitions, boolean mayHaveRows, String cause) {
        requireBetweenTransactions();
        migrations.repairPartitions(table, partitions, mayHaveRows, cause);
    }

    private boolean hasFailed(UUID view) {
        return views.find(view).filter(MaintainedView::hasFailed).isPresent();
    }

    /** Rewrites some tables' rows, by their numbers, without the columns that their new layouts omit. The source must be at rest. */
    public void shed(Map<Integer, TableLayout> layouts) {
        migrations.shed(layouts);
    }

    @Override
    public void cannotSnapshot(SourceTable table, LockstepException cause) {
        changeCatalog(catalog -> TableChanges.refuse(catalog, table.number(), cause));
    }

    private void changeCatalog(UnaryOperator<StoreCatalog> change) {
        flush();
        currentCatalog.change(change.apply(currentCatalog.get()));
    }

    @Override
    public void flush() {
        pipeline.publish();
    }

    @Override
    public void close() {
        open.close();
    }

    public SourceMonitor monitor() {
        return monitor;
    }
}
