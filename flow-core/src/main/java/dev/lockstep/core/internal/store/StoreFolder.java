package dev.lockstep.core.internal.store;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Permissions;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/** The folder of a store, with its lock and its catalog. */
public record StoreFolder(Path path) {
    private static final String LOST_AND_FOUND = "lost+found";
    private static final String CONTROL = "control";
    private static final String SCRATCH = "scratch";
    private static final String BACKUP = "backup";

    /** The id after which the store's slot and publication are named. */
    public UUID storeId() {
        return catalog().current().storeId();
    }

    public CatalogFile catalog() {
        return Optional.of(path)
                .filter(Files::isDirectory)
                .flatMap(CatalogFile::read)
                .orElseThrow(() -> missing("there is no store here"));
    }

    public boolean holdsStore() {
        return Files.exists(CatalogFile.in(path).path());
    }

    /** Makes a store, unless there is one. A folder that holds other things is refused, since the engine deletes files in it. */
    public void create(Supplier<UUID> storeId) {
        requireNoBackup();
        if (holdsStore()) {
            return;
        }
        if (!isEmptyBut(Set.of(
                StoreLock.FILE_NAME,
                Disk.draftOf(CatalogFile.in(path).path()).getFileName().toString()))) {
            throw missing("this is neither a store nor an empty folder");
        }
        createDurably();
        try (StoreLock unused = new StoreLock(path)) {
            if (!holdsStore()) {
                new CatalogFile(StoreCatalog.empty(storeId.get()), Optional.empty()).write(path);
            }
        }
    }

    /** Makes the folder, or takes over an empty one, for its owner alone. It syncs all parent folders, since a killed attempt may have made them. */
    public void createDurably() {
        Disk.createTopFolder(path);
        Permissions.makePrivate(path);
        for (Path above = path.toAbsolutePath().getParent();
                above != null && Files.isWritable(above) && Files.isReadable(above);
                above = above.getParent()) {
            Disk.syncFolder(above);
        }
    }

    public boolean isEmptyBut(Set<String> names) {
        return !Files.isRegularFile(path)
                && Disk.list(path).stream()
                        .map(entry -> entry.getFileName().toString())
                        .allMatch(name -> name.equals(LOST_AND_FOUND) || names.contains(name));
    }

    public StoreLock lock() {
        requireNoBackup();
        if (!holdsStore()) {
            throw missing("there is no store here");
        }
        return new StoreLock(path);
    }

    private void requireNoBackup() {
        if (isBackup()) {
            throw ErrorCode.STORE_IS_BACKUP
                    .error("this is a backup, or a restore that did not finish")
                    .with(Fact.FILE, path);
        }
    }

    public boolean isBackup() {
        return Files.exists(backupManifest().path());
    }

    public AtomicFile backupManifest() {
        return new AtomicFile(path.resolve(BACKUP), FileKind.BACKUP);
    }

    /** Holds the running engine's socket. */
    public Path control() {
        return path.resolve(CONTROL);
    }

    /** Emptied whenever an engine starts. */
    public Path scratch() {
        return path.resolve(SCRATCH);
    }

    /** Whether an entry of this folder is part of the store's data. */
    public boolean isData(Path entry) {
        return !Set.of(LOST_AND_FOUND, CONTROL, SCRATCH, BACKUP, StoreAccess.FILE_NAME, StoreLock.FILE_NAME)
                .contains(entry.getFileName().toString());
    }

    /** Makes a catalog durable, and then known to readers. */
    public void record(StoreCatalog catalog) {
        new CatalogFile(catalog, Optional.empty()).write(path);
        new RevisionStore(path).list(catalog.listings());
    }

    /** Whether the readers' list of views matches this catalog. A crash between the two writes leaves it behind. */
    public boolean lists(StoreCatalog catalog) {
        RevisionStore revisions = new RevisionStore(path);
        try {
            return catalog.listings()
                    .equals(
                            revisions.exists()
                                    ? revisions.all().stream()
                                            .map(PublishedView::listing)
                                            .toList()
                                    : List.of());
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.STORE_DAMAGED) {
                throw e;
            }
            return false;
        }
    }

    /** The newest version that was acknowledged or shown, as far as the small files tell. The log must hold it. */
    public long durableVersion(StoreCatalog catalog) {
        RevisionStore revisions = new RevisionStore(path);
        return catalog.liveViews().stream()
                .mapToLong(view -> revisions.shownVersion(view.descriptor()))
                .reduce(new SourcePositions(path).version(), Math::max);
    }

    private LockstepException missing(String message) {
        return ErrorCode.STORE_MISSING.error(message).with(Fact.FILE, path);
    }
}
