package dev.lockstep.cli;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --store} that every command takes. */
final class StoreOption {
    @Option(names = "--store", paramLabel = "DIR", description = "The store's folder (default: ${DEFAULT-VALUE}).")
    Path folder = Path.of(".lockstep");
}
