package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.workload.NexmarkQueries;
import dev.lockstep.benchmarks.workload.OtherTpchQueries;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The parts of the benchmark, in the order in which they run. */
enum Trial {
    HEADLINE,
    TPCH,
    NEXMARK,
    SMALL_TRANSACTIONS,
    STORED_ROWS,
    IDLE_VIEWS,
    LIVE,
    BEYOND_HEAP,
    BUDGET,
    RECOMPUTE,
    SCALE_OUT,
    KERNELS;

    List<Finding> hold(Bench bench) throws IOException {
        return switch (this) {
            case HEADLINE -> new FlinkTrials(bench).headline();
            case TPCH -> new FlinkTrials(bench).suite("other TPC-H queries", OtherTpchQueries.ALL);
            case NEXMARK -> new FlinkTrials(bench).suite("Nexmark", NexmarkQueries.ALL);
            case SMALL_TRANSACTIONS -> new ScalingTrials(bench).smallTransactions();
            case STORED_ROWS -> new ScalingTrials(bench).storedRows();
            case IDLE_VIEWS -> new ScalingTrials(bench).idleViews();
            case LIVE -> new LiveTrial(bench).hold();
            case BEYOND_HEAP -> new FlinkTrials(bench).beyondHeap();
            case BUDGET -> new BudgetTrial(bench).hold();
            case RECOMPUTE -> new RecomputeTrial(bench).hold();
            case SCALE_OUT -> new ScaleOutTrial(bench).hold();
            case KERNELS -> new KernelTrial(bench).hold();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
