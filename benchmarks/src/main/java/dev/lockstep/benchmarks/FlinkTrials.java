package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.Contest.Dropouts;
import dev.lockstep.benchmarks.Contest.Entrant;
import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.FlinkEngine;
import dev.lockstep.benchmarks.engine.LockstepEngine;
import dev.lockstep.benchmarks.workload.Churn;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.TpchQueries;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Lockstep against Flink SQL. */
record FlinkTrials(Bench bench) {
    /** At this multiple of the usual scale, the wide join's state is about ten times the small heap. */
    private static final int BEYOND_HEAP_SCALE = 17;

    private static final double SMALL_HEAP_BYTES = 512 << 20;

    List<Engine> bothEngines() throws IOException {
        return withLockstep(bench.lockstep(), bench.flink(FlinkEngine.Backend.HASHMAP, List.of()));
    }

    private static List<Engine> withLockstep(Engine lockstep, List<Engine> flink) {
        return Stream.concat(Stream.of(lockstep), flink.stream()).toList();
    }

    List<Standings> hold(List<Query> queries, List<Engine> engines, Dropouts dropouts) throws IOException {
        bench.contest().warmUp(TpchQueries.Q1, Entrant.all(engines, bench.lastingInputs(TpchQueries.Q1)));
        List<Standings> all = new ArrayList<>();
        for (Query query : queries) {
            Inputs inputs = TpchQueries.HEADLINE.stream()
                            .anyMatch(known -> known.tables().equals(query.tables()))
                    ? bench.lastingInputs(query)
                    : bench.passingInputs(bench.changelog(Bench.ROWS_PER_TRANSACTION), query);
            all.add(bench.hold(query, Entrant.all(engines, inputs), dropouts));
            bench.dropPassingInputs();
        }
        return all;
    }

    List<Finding> headline() throws IOException {
        List<Standings> all = hold(TpchQueries.HEADLINE, bothEngines(), Dropouts.FAIL);
        String name = "Q1, Q3, COUNT(DISTINCT)";
        return List.of(
                Finding.atLeast(2, name + ": events per CPU second, geometric mean", geometricMean(all)),
                Finding.atLeast(1.5, name + ": events per CPU second, least", least(all, Score::eventsPerCpuSecond)),
                Finding.atLeast(1, name + ": events per wall second, least", least(all, Score::eventsPerWallSecond)),
                Finding.atMost(
                        0.5,
                        name + ": peak memory, greatest",
                        all.stream()
                                .mapToDouble(standings -> standings.ratio(Score::peakMebibytes, Math::min))
                                .max()
                                .orElse(Double.NaN)));
    }

    List<Finding> suite(String name, List<Query> queries) throws IOException {
        List<Standings> compared = hold(queries, bothEngines(), Dropouts.ALLOWED).stream()
                .filter(Standings::hasPeer)
                .toList();
        return List.of(
                Finding.atLeast(2, name + ": events per CPU second, geometric mean", geometricMean(compared)),
                Finding.atLeast(1, name + ": events per CPU second, least", least(compared, Score::eventsPerCpuSecond)),
                Finding.noted(name + ": queries that Flink could not run", queries.size() - compared.size()));
    }

    List<Finding> beyondHeap() throws IOException {
        Query query = TpchQueries.WIDE_JOIN;
        LockstepEngine lockstep = bench.lockstep().variant("lockstep", Bench.SMALL_HEAP, "");
        Churn churn = new Churn(
                BEYOND_HEAP_SCALE * bench.scaleFactor(),
                bench.seed(),
                Bench.ROWS_PER_TRANSACTION,
                4,
                bench.scaled(500_000),
                true);
        List<Engine> engines = withLockstep(lockstep, bench.flink(FlinkEngine.Backend.ROCKSDB, Bench.SMALL_HEAP));
        Standings standings =
                bench.hold(query, Entrant.all(engines, bench.passingInputs(churn, query)), Dropouts.ALLOWED);
        bench.dropPassingInputs();
        long stateBytes =
                lockstep.storeIn(bench.contest().folderOf(lockstep, query)).stateBytes();
        return List.of(
                Finding.atLeast(
                        1,
                        "state beyond the heap: events per CPU second, against RocksDB",
                        standings.ratio(Score::eventsPerCpuSecond, Math::max)),
                Finding.atLeast(10, "state beyond the heap: its size over the heap's", stateBytes / SMALL_HEAP_BYTES));
    }

    private static double geometricMean(List<Standings> all) {
        return Math.exp(all.stream()
                .mapToDouble(standings -> Math.log(standings.ratio(Score::eventsPerCpuSecond, Math::max)))
                .average()
                .orElse(Double.NaN));
    }

    private static double least(List<Standings> all, ToDoubleFunction<Score> rate) {
        return all.stream()
                .mapToDouble(standings -> standings.ratio(rate, Math::max))
                .min()
                .orElse(Double.NaN);
    }
}
