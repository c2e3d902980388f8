package dev.lockstep.cli;

import dev.lockstep.revisions.internal.RevisionStore;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --store} that every command takes. */
final class StoreOption {
    @Option(names = "--store", paramLabel = "DIR", description = "The store's folder (default: ${DEFAULT-VALUE}).")
    Path folder = Path.of(".lockstep");

    /** Where a reader sorts what does not fit in memory, since it may not be allowed to write to the store. */
    static Path temporaryFolder() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    RevisionStore revisions() {
        return new RevisionStore(folder);
    }
}
