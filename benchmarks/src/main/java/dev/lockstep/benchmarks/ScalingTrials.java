package dev.lockstep.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.lockstep.benchmarks.Contest.Dropouts;
import dev.lockstep.benchmarks.Contest.Entrant;
import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.LockstepEngine;
import dev.lockstep.benchmarks.workload.Churn;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.TpchQueries;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Lockstep against itself, where one thing differs that should cost little. */
record ScalingTrials(Bench bench) {
    private static final int IDLE_VIEWS = 50;

    List<Finding> smallTransactions() throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (Query query : List.of(TpchQueries.Q1, TpchQueries.Q3)) {
            List<Entrant> entrants = List.of(
                    new Entrant(named("1-row"), bench.passingInputs(bench.changelog(1), query)),
                    new Entrant(named("1000-rows"), bench.passingInputs(bench.changelog(1000), query)));
            findings.add(Finding.atLeast(
                    0.5,
                    query.name() + ": rows per second, 1 against 1,000 a transaction",
                    firstOverSecond(query, entrants)));
            bench.dropPassingInputs();
        }
        return findings;
    }

    List<Finding> idleViews() throws IOException {
        String idle = IntStream.range(0, IDLE_VIEWS)
                .mapToObj(view ->
                        "CREATE MATERIALIZED VIEW idle_%1$d AS SELECT topic, count(*) FROM note WHERE id > %1$d GROUP BY topic;\n"
                                .formatted(view))
                .collect(joining("", "CREATE TABLE note (id bigint PRIMARY KEY, topic text);\n", ""));
        List<Engine> engines = List.of(bench.lockstep().variant("51-views", List.of(), idle), named("1-view"));
        return List.of(Finding.atLeast(
                0.9,
                "q1: events per second with 50 more views that nothing touches",
                firstOverSecond(TpchQueries.Q1, Entrant.all(engines, bench.lastingInputs(TpchQueries.Q1)))));
    }

    private double firstOverSecond(Query query, List<Entrant> entrants) throws IOException {
        List<Score> scores = bench.hold(query, entrants, Dropouts.FAIL).scores();
        return scores.get(0).eventsPerWallSecond() / scores.get(1).eventsPerWallSecond();
    }

    List<Finding> storedRows() throws IOException {
        double few = secondsPerChange("few-rows", bench.scaleFactor() / 10);
        double many = secondsPerChange("many-rows", bench.scaleFactor());
        return List.of(Finding.atMost(1.5, "q3: time for one change with 10 times the stored rows", many / few));
    }

    /** Without a peer, the result is checked by computing it again from the stored tables. */
    private double secondsPerChange(String name, double scaleFactor) throws IOException {
        Query query = TpchQueries.Q3;
        LockstepEngine engine = named(name);
        Churn churn = new Churn(scaleFactor, bench.seed(), Bench.ROWS_PER_TRANSACTION, 8, bench.scaled(100_000), false);
        Inputs inputs = bench.passingInputs(churn, query);
        Score score = bench.contest()
                .hold(query, List.of(new Entrant(engine, inputs)), Dropouts.FAIL)
                .scores()
                .get(0);
        engine.storeIn(bench.contest().folderOf(engine, query)).call("verify");
        bench.dropPassingInputs();
        double seconds = (score.gross().wallSeconds() - score.startUp().wallSeconds())
                / (inputs.whole().events() - inputs.prelude().events());
        bench.out()
                .printf(
                        Locale.ROOT,
                        "%nq3 on %,d rows: %.2f microseconds an update%n",
                        inputs.prelude().events(),
                        seconds * 1e6);
        return seconds > 0 ? seconds : Double.NaN;
    }

    private LockstepEngine named(String name) {
        return bench.lockstep().variant(name, List.of(), "");
    }
}
