package dev.lockstep.core.internal.ingest;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.TableChanges;
import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.core.internal.catalog.UnreadColumns;
import dev.lockstep.core.internal.hooks.Interceptors;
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
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gathers one source's events in a {@link FlowTransaction}, so that only whole, valid transactions reach the log. */
public final class Ingestion implements ChangeWriter, ChangeTarget, AutoCloseable {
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
    private final SourceState state;
    private final TableResolvers resolvers;
    private final TableReports reports;
    private @Nullable SnapshotTables snapshot;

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
        this.state = new SourceState(source, storage, pipeline, currentCatalog);
        this.resolvers = new TableResolvers(open, interceptors, state::caveatsOf);
        this.reports = new TableReports(
                source, this, new TableMigrations(storage, pipeline, currentCatalog, open, this::hasFailed));
    }

    public StoreDetails state() {
        return state;
    }

    public ReporterDetails reports() {
        return reports;
    }

    /** Takes up a new catalog, in which tables may have come, gone or changed their layouts. */
    void follow(StoreCatalog catalog) {
        Predicate<StoredTable> isFollowed = table -> table.takesChanges() && catalog.canResume(source);
        List<StoredTable> own = catalog.tables().stream()
                .filter(table -> table.source().equals(source))
                .toList();
        resolvers.follow(own, isFollowed);
        state.follow(catalog, own, isFollowed);
    }

    boolean isBetweenTransactions() {
        return events == 0 && snapshot == null;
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
        return snapshot == null ? resolvers.followed(table) : snapshot.resolverOf(table);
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
        resolvers.endTransaction();
        snapshot = null;
        snapshotProgress.restart();
        transactionProgress.restart();
        events = 0;
    }

    @Override
    public void beginSnapshot(List<? extends SourceTable> tables) {
        requireBetweenTransactions();
        snapshot = new SnapshotTables(resolvers);
        for (TypedTable copy : TypedTable.all(tables)) {
            StoredTable table = currentCatalog.get().tables().get(copy.number());
            if (!table.isReleased()) {
                snapshot.add(table, narrowed(copy));
            }
        }
    }

    /** Tells whether a table is in an open snapshot, which then stops keeping some of its columns. */
    boolean altersCopy(StoredTable table, Set<String> columns) {
        return snapshot != null && snapshot.alter(table, columns);
    }

    /** Whether the stored values may differ from the source's. */
    boolean mayRedact() {
        return !interceptors.tables().isEmpty();
    }

    TypedTable narrowed(TypedTable table) {
        return UnreadColumns.withoutFormerKey(currentCatalog.get(), table, declared);
    }

    void requireBetweenTransactions() {
        if (!isBetweenTransactions()) {
            throw new IllegalStateException("a transaction or a snapshot is open");
        }
    }

    @Override
    public void commitSnapshot(Instant time, String sourcePosition) {
        SnapshotTables copied = requireNonNull(snapshot, "no snapshot is open");
        flush();
        Commit commit = prepare(null, time, sourcePosition);
        currentCatalog.changeWithVersion(
                TableChanges.snapshot(
                        currentCatalog.get(), source, copied.layouts(), commit.version(), this::hasFailed),
                () -> open.commitVersion(commit));
        if (events > 0 || !copied.isPartial()) {
            snapshotProgress.finish(events);
        }
        discard();
        // One step finishes a small backfill before the first transaction comes, so that its view never lags.
        pipeline.catchUpSome();
        pipeline.guard().run(takeovers::promoteSuccessors);
    }

    @Override
    public void commit(@Nullable String transaction, @Nullable Instant time, String sourcePosition) {
        if (snapshot != null || !state.canResume()) {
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

    private boolean hasFailed(UUID view) {
        return views.find(view).filter(MaintainedView::hasFailed).isPresent();
    }

    /** Rewrites some tables' rows, by their numbers, without the columns that their new layouts omit. The source must be at rest. */
    public void shed(Map<Integer, TableLayout> layouts) {
        reports.migrations().shed(layouts);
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
