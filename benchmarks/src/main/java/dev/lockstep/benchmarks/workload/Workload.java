package dev.lockstep.benchmarks.workload;

import java.util.List;
import java.util.function.Consumer;

/** A seeded history of some tables. */
public sealed interface Workload permits Changelog, Churn {
    /** Tells its files from those of any other. */
    String label();

    int rowsPerTransaction();

    /** How many of the leading events only set the stage, so that their cost is subtracted. */
    long preludeEvents(List<Table> tables);

    void replay(List<Table> tables, Consumer<Change> consumer);
}
