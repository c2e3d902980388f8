package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.Engine.Run;
import dev.lockstep.benchmarks.engine.Usage;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the engines one at a time, and fails unless every run gives the same result. */
record Contest(int repeats, Path runsFolder, PrintWriter progress) {
    record Entrant(Engine engine, Inputs inputs) {
        static List<Entrant> all(List<? extends Engine> engines, Inputs inputs) {
            return engines.stream().map(engine -> new Entrant(engine, inputs)).toList();
        }
    }

    /** What to do when a peer cannot finish a query. */
    enum Dropouts {
        FAIL,
        ALLOWED
    }

    /** Runs each engine once unmeasured, so that no figure includes a build on first use or jars read from disk. */
    void warmUp(Query query, List<Entrant> entrants) throws IOException {
        for (Entrant entrant : entrants) {
            run(entrant.engine(), query, entrant.inputs().prelude(), "warm-up");
        }
    }

    Standings hold(Query query, List<Entrant> entrants, Dropouts dropouts) throws IOException {
        List<Samples> field =
                new ArrayList<>(entrants.stream().map(Samples::new).toList());
        Result first = null;
        // The engines take turns, so that a slow spell of the machine falls on all of them.
        for (int round = 0; round < repeats; round++) {
            for (Samples samples : List.copyOf(field)) {
                Path rows;
                try {
                    rows = sample(query, samples);
                } catch (IOException e) {
                    if (dropouts == Dropouts.FAIL
                            || !samples.entrant().engine().isPeer()
                            || e instanceof InterruptedIOException) {
                        throw e;
                    }
                    progress.printf(
                            "%s: %s drops out. %s%n",
                            query.name(), samples.entrant().engine().name(), e.getMessage());
                    field.remove(samples);
                    continue;
                }
                Result result = Result.read(rows, query.averages());
                first = first == null ? result : first;
                first.requireSameAs(result);
            }
        }
        return new Standings(
                query.name(),
                entrants.get(0).inputs().whole(),
                first == null ? 0 : first.rows().size(),
                field.stream().map(Samples::score).toList());
    }

    private Path sample(Query query, Samples samples) throws IOException {
        Entrant entrant = samples.entrant();
        samples.startUp()
                .add(run(entrant.engine(), query, entrant.inputs().prelude(), "start-up")
                        .usage());
        Run whole = run(entrant.engine(), query, entrant.inputs().whole(), "whole");
        samples.gross().add(whole.usage());
        return whole.result();
    }

    /** Where an engine leaves the files of its run over the whole input. */
    Path folderOf(Engine engine, Query query) {
        return runsFolder.resolve(query.name()).resolve(engine.name()).resolve("whole");
    }

    private Run run(Engine engine, Query query, Input input, String stage) throws IOException {
        progress.printf("%s: %s, %s%n", query.name(), engine.name(), stage);
        return engine.run(query, input, Bench.emptied(folderOf(engine, query).resolveSibling(stage)));
    }

    private record Samples(Entrant entrant, List<Usage> gross, List<Usage> startUp) {
        Samples(Entrant entrant) {
            this(entrant, new ArrayList<>(), new ArrayList<>());
        }

        Score score() {
            Engine engine = entrant.engine();
            return new Score(
                    engine.name(),
                    engine.isPeer(),
                    entrant.inputs().whole().events(),
                    Usage.median(gross),
                    Usage.median(startUp));
        }
    }
}
