package dev.lockstep.core.internal;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** The folder of a store, with its lock and its catalog. */
public record StoreFolder(Path path) {
    /** The id after which the store's slot and publication are named. */
    public UUID storeId() {
        return StoreCatalog.read(path)
                .orElseThrow(() -> missing("there is no store here"))
                .storeId();
    }

    /** Creates the folder if need be. One that holds other things is refused, since the engine deletes files in it. */
    StoreLock lock() {
        Path catalog = StoreCatalog.fileIn(path).path();
        List<Path> harmless =
                List.of(path.resolve(StoreLock.FILE_NAME), Disk.draftOf(catalog), path.resolve("lost+found"));
        if (Files.isRegularFile(path) || (!harmless.containsAll(Disk.list(path)) && Files.notExists(catalog))) {
            throw missing("this is neither a store nor an empty folder");
        }
        Disk.createFolder(path);
        return new StoreLock(path);
    }

    /** The catalog, which a new store writes before all else. */
    StoreCatalog catalog() {
        return StoreCatalog.read(path).orElseGet(() -> {
            StoreCatalog empty = StoreCatalog.empty(UUID.randomUUID());
            empty.write(path);
            return empty;
        });
    }

    /** Makes an activation durable, and then known to readers. */
    void record(StoreCatalog previous, StoreCatalog catalog) {
        catalog.write(path);
        RevisionStore revisions = new RevisionStore(path);
        List<ViewDescriptor> views =
                catalog.views().stream().map(StoredView::descriptor).toList();
        revisions.list(views);
        previous.views().stream()
                .map(StoredView::descriptor)
                .filter(view -> !views.contains(view))
                .forEach(revisions::delete);
    }

    /** The newest version that some view has shown. */
    long shownVersion(StoreCatalog catalog) {
        RevisionStore revisions = new RevisionStore(path);
        return catalog.views().stream()
                .mapToLong(view -> revisions.view(view.descriptor()).shownVersion())
                .max()
                .orElse(0);
    }

    private LockstepException missing(String message) {
        return ErrorCode.STORE_MISSING.error(message).with(Fact.FILE, path);
    }
}
