package dev.lockstep.cli.internal.common;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --store} that every command takes. */
public final class StoreOption {
    @Option(names = "--store", paramLabel = "DIR", description = "The store's folder (default: ${DEFAULT-VALUE}).")
    public Path folder = Path.of(".lockstep");
}
