package dev.lockstep.benchmarks.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Runs a command to its end and tells what it cost. Its output and logs go to the folder. */
@FunctionalInterface
public interface Meter {
    Usage measure(List<String> command, Path folder) throws IOException;
}
