package dev.lockstep.core.internal.store;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The catalog on disk. A snapshot changes it together with the log, so the new catalog is written first, beside the old,
 * and counts from the moment that the log holds the snapshot's version.
 */
public record CatalogFile(StoreCatalog current, Optional<Intention> intention) {
    /** The catalog that takes effect once the log holds this version. */
    public record Intention(long version, StoreCatalog catalog) {}

    /** The catalog of a store whose log ends at a version. */
    public StoreCatalog at(long version) {
        return intention
                .filter(next -> next.version() <= version)
                .map(Intention::catalog)
                .orElse(current);
    }

    static AtomicFile in(Path folder) {
        return new AtomicFile(folder.resolve("catalog"), FileKind.CATALOG);
    }

    static Optional<CatalogFile> read(Path folder) {
        return in(folder)
                .read((in, format) -> new CatalogFile(
                        StoreCatalog.read(in, format),
                        in.getOptional(() -> new Intention(in.getUnsigned(), StoreCatalog.read(in, format)))));
    }

    public void write(Path folder) {
        ByteSink out = new ByteSink();
        current.write(out);
        in(folder)
                .write(out.putList(
                        intention.stream().toList(), next -> next.catalog().write(out.putUnsigned(next.version()))));
    }
}
