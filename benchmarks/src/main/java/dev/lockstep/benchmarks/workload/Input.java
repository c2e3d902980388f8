package dev.lockstep.benchmarks.workload;

/** What one run of an engine reads. An update is one event. */
public record Input(InputFiles files, long events, int rowsPerTransaction) {
    public long transactions() {
        return (events + rowsPerTransaction - 1) / rowsPerTransaction;
    }
}
