package dev.lockstep.core.internal;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Gathers a source's events in a {@link FlowTransaction}, so that only whole, valid transactions reach the log. */
final class Ingestion implements Ingest, AutoCloseable {
    static final long SNAPSHOT_VERSION = 1;

    /** A backlog shares one sync, and one batch through the operators, among this much log. */
    private static final long GROUP_BYTES = 2 << 20;

    private final Engine engine;
    private final StoreCatalog catalog;
    private final Storage storage;
    private final SourcePosition position;
    private final Clock clock;
    private final Progress snapshotProgress;
    private final Progress transactionProgress;
    private final FlowTransaction open;
    private final List<CapturedTable> tables = new ArrayList<>();
    private long events;

    Ingestion(Engine engine, StoreCatalog catalog, Storage storage, SourcePosition position, Settings settings) {
        this.engine = engine;
        this.catalog = catalog;
        this.storage = storage;
        this.position = position;
        this.clock = settings.clock();
        this.snapshotProgress = new Progress("snapshot", settings);
        this.transactionProgress = new Progress("a large transaction", settings);
        this.open = storage.begin(storage.lastCommit().version());
        for (Relation table : catalog.tables()) {
            tables.add(new CapturedTable(table, open.source(tables.size())));
        }
    }

    @Override
    public UUID storeId() {
        return catalog.storeId();
    }

    @Override
    public List<Relation> tables() {
        return catalog.tables();
    }

    @Override
    public Optional<String> position() {
        return position.after(storage.lastCommit());
    }

    @Override
    public void insert(int table, byte[] row) {
        changing(table).insert(row);
    }

    @Override
    public void update(int table, byte @Nullable [] before, byte[] after) {
        changing(table).update(before, after);
    }

    @Override
    public void delete(int table, byte[] before) {
        changing(table).delete(before);
    }

    @Override
    public void truncate(int table) {
        changing(table).truncate();
    }

    private CapturedTable changing(int table) {
        events++;
        (open.version() < SNAPSHOT_VERSION ? snapshotProgress : transactionProgress).countRow();
        return tables.get(table);
    }

    @Override
    public void discard() {
        open.discard();
        tables.forEach(CapturedTable::endTransaction);
        snapshotProgress.restart();
        transactionProgress.restart();
        events = 0;
    }

    @Override
    public void commitSnapshot(Instant time, String sourcePosition) {
        if (open.version() >= SNAPSHOT_VERSION) {
            throw new IllegalStateException("the store already has its snapshot");
        }
        snapshotProgress.finish();
        commitVersion(null, time, sourcePosition);
    }

    @Override
    public void commit(@Nullable String transaction, @Nullable Instant time, String sourcePosition) {
        if (open.version() < SNAPSHOT_VERSION) {
            throw new IllegalStateException("the snapshot must come first");
        }
        if (events == 0) {
            position.advance(storage.lastCommit(), sourcePosition);
        } else {
            commitVersion(transaction, time == null ? clock.instant() : time, sourcePosition);
        }
    }

    private void commitVersion(@Nullable String transaction, Instant time, String sourcePosition) {
        Commit commit = new Commit(open.version() + 1, transaction, time, List.of(sourcePosition));
        engine.write(() -> open.commitVersion(commit));
        discard();
        if (storage.unsyncedBytes() >= GROUP_BYTES) {
            flush();
        }
    }

    @Override
    public void flush() {
        engine.publish();
    }

    @Override
    public void close() {
        open.close();
    }
}
