package dev.lockstep.benchmarks;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.Engine.Run;
import dev.lockstep.benchmarks.engine.Usage;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the engines on a query, one at a time, and fails unless every run gives the same result. */
record Contest(List<Engine> engines, int repeats, Path runsFolder, PrintWriter progress) {

    /** Runs each engine once unmeasured, so that no figure includes a build on first use or jars read from disk. */
    void warmUp(Query query, Inputs inputs) throws IOException {
        for (Engine engine : engines) {
            run(engine, query, inputs.firstTransaction(), "warm-up");
        }
    }

    Standings hold(Query query, Inputs inputs) throws IOException {
        List<Samples> entrants = engines.stream().map(Samples::new).toList();
        List<Result> results = new ArrayList<>();
        // The engines take turns, so that a slow spell of the machine falls on all of them.
        for (int round = 0; round < repeats; round++) {
            for (Samples samples : entrants) {
                Run startUp = run(samples.engine(), query, inputs.firstTransaction(), "start-up");
                Run whole = run(samples.engine(), query, inputs.whole(), "whole");
                samples.startUp().add(startUp.usage());
                samples.gross().add(whole.usage());
                Result result = Result.read(whole.result(), query.averages());
                results.add(result);
                results.get(0).requireSameAs(result);
            }
        }
        List<Score> scores = entrants.stream()
                .map(samples -> samples.score(inputs.whole().events()))
                .toList();
        return new Standings(query.name(), inputs.whole(), results.get(0).rows().size(), scores);
    }

    private Run run(Engine engine, Query query, Input input, String stage) throws IOException {
        progress.printf("%s: %s, %s%n", query.name(), engine.name(), stage);
        Path folder = runsFolder.resolve(query.name()).resolve(engine.name()).resolve(stage);
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return engine.run(query, input, Files.createDirectories(folder));
    }

    private record Samples(Engine engine, List<Usage> gross, List<Usage> startUp) {
        Samples(Engine engine) {
            this(engine, new ArrayList<>(), new ArrayList<>());
        }

        Score score(long events) {
            return new Score(engine.name(), engine.isPeer(), events, Usage.median(gross), Usage.median(startUp));
        }
    }
}
