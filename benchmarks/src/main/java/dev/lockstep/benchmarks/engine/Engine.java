package dev.lockstep.benchmarks.engine;

import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Query;
import java.io.IOException;
import java.nio.file.Path;

/** One engine in one configuration. */
public interface Engine {
    /** Names it in the report and in the work folder. */
    String name();

    /** Whether Lockstep is measured against it. */
    boolean isPeer();

    /** Maintains the query over the whole input, starting from nothing, and leaves its files in an empty folder. */
    Run run(Query query, Input input, Path folder) throws IOException;

    /** What a run cost, and a file with the query's final result, one JSON object a row. */
    record Run(Usage usage, Path result) {}
}
