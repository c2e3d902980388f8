package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.query.TablePage;
import dev.lockstep.core.internal.store.CatalogFile;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.transaction.internal.Storage;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Snapshots of a store for a process that has no engine. */
public final class StoreSnapshots {
    private StoreSnapshots() {}

    /** Serves a query that names no table. Like any reader of revisions, it needs no lock and no engine. */
    public static StoreSnapshot ofViews(Path folder) {
        return new OfViews(folder, new StoreFolder(folder).catalog().current());
    }

    /** Goes through the running engine, or else reads a stopped store or a backup without changing it. */
    public static StoreSnapshot withTables(
            Path folder, long memoryBytes, Consumer<String> notices, Cancellation cancellation) {
        return new StoreFolder(folder).isBackup()
                ? Frozen.of(folder, FrozenStore.open(folder, notices, cancellation), memoryBytes)
                : ControlClient.connectOr(
                        folder,
                        notices,
                        cancellation,
                        engine -> Remote.of(folder, engine),
                        () -> Frozen.of(folder, FrozenStore.locked(folder), memoryBytes));
    }

    private record OfViews(Path folder, StoreCatalog catalog) implements StoreSnapshot {
        @Override
        public long version() {
            return new RevisionStore(folder).indexedVersion();
        }

        @Override
        public long keepFrom(long version) {
            throw new IllegalStateException("this snapshot has no tables");
        }

        @Override
        public TablePage read(int table, long version, KeySpans keys) {
            throw new IllegalStateException("this snapshot has no tables");
        }

        @Override
        public void close() {}
    }

    private record Remote(Path folder, long version, StoreCatalog catalog, Control engine) implements StoreSnapshot {
        static StoreSnapshot of(Path folder, Control engine) {
            try {
                ByteSource answer = ControlRequest.unpack(engine.send(ControlRequest.SNAPSHOT));
                return new Remote(
                        folder, answer.getUnsigned(), StoreCatalog.read(answer, FileKind.CATALOG.format()), engine);
            } catch (RuntimeException e) {
                engine.close();
                throw e;
            }
        }

        @Override
        public long keepFrom(long wanted) {
            return Long.parseLong(engine.send(ControlRequest.keep(wanted)));
        }

        @Override
        public TablePage read(int table, long at, KeySpans keys) {
            return TablePage.read(ControlRequest.unpack(engine.send(ControlRequest.page(table, at, keys))));
        }

        @Override
        public void close() {
            engine.close();
        }
    }

    private record Frozen(
            Path folder, long version, StoreCatalog catalog, FrozenStore store, Storage storage, Closer closer)
            implements StoreSnapshot {
        static StoreSnapshot of(Path folder, FrozenStore store, long memoryBytes) {
            Closer closer = new Closer();
            closer.add(store::close);
            try {
                return store.read((path, work) -> {
                    CatalogFile file = new StoreFolder(path).catalog();
                    long indexed = new RevisionStore(path).indexedVersion();
                    long durable = Math.max(indexed, new StoreFolder(path).durableVersion(file.current()));
                    Storage storage = Storage.inspect(path, work, memoryBytes, durable);
                    closer.add(storage::close);
                    // After a crash the log may hold versions that were never published.
                    return new Frozen(
                            folder, indexed, file.at(storage.lastCommit().version()), store, storage, closer);
                });
            } catch (RuntimeException | Error e) {
                closer.closeAfter(e);
                throw e;
            }
        }

        @Override
        public long keepFrom(long wanted) {
            return Math.max(wanted, storage.horizon());
        }

        @Override
        public TablePage read(int table, long at, KeySpans keys) {
            return store.read((path, work) -> TablePage.of(storage, table, at, keys));
        }

        @Override
        public void close() {
            closer.close();
        }
    }
}
