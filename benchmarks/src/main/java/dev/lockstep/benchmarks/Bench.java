package dev.lockstep.benchmarks;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.lockstep.benchmarks.Contest.Dropouts;
import dev.lockstep.benchmarks.Contest.Entrant;
import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.FlinkEngine;
import dev.lockstep.benchmarks.engine.LockstepEngine;
import dev.lockstep.benchmarks.workload.Changelog;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.Workload;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What every trial has to work with.
 *
 * @param home the project's folder
 * @param out takes results, and {@code progress} all else
 */
record Bench(
        double scaleFactor,
        long seed,
        int repeats,
        Path home,
        Path work,
        LockstepEngine lockstep,
        List<String> flinkJvmOptions,
        PrintWriter out,
        PrintWriter progress) {
    static final double USUAL_SCALE_FACTOR = 0.2;
    static final int ROWS_PER_TRANSACTION = 4;
    static final List<String> SMALL_HEAP = List.of("-Xmx512m");

    /** A count that is meant for the usual scale factor, at this one. */
    int scaled(int count) {
        return (int) Math.max(1, Math.round(count * scaleFactor / USUAL_SCALE_FACTOR));
    }

    Changelog changelog(int rowsPerTransaction) {
        return new Changelog(scaleFactor, seed, rowsPerTransaction);
    }

    /** Inputs that later calls use again. */
    Inputs lastingInputs(Query query) throws IOException {
        return prepare(changelog(ROWS_PER_TRANSACTION), query, work.resolve("inputs"));
    }

    /** Inputs that last until {@link #dropPassingInputs}, since all of them together would fill a disk. */
    Inputs passingInputs(Workload workload, Query query) throws IOException {
        return prepare(workload, query, work.resolve("passing"));
    }

    void dropPassingInputs() throws IOException {
        emptied(work.resolve("passing"));
    }

    private Inputs prepare(Workload workload, Query query, Path folder) throws IOException {
        progress.printf("%s: preparing the input under %s%n", query.name(), folder);
        return Inputs.prepare(workload, query.tables(), folder);
    }

    /** Flink in each of its modes. */
    List<Engine> flink(FlinkEngine.Backend backend, List<String> moreJvmOptions) throws IOException {
        List<String> options = Stream.of(flinkJvmOptions, moreJvmOptions, List.of("-cp", classPathOf("flink")))
                .flatMap(List::stream)
                .toList();
        return Stream.of(FlinkEngine.Mode.values())
                .<Engine>map(mode -> new FlinkEngine(mode, backend, options, lockstep.meter()))
                .toList();
    }

    /** Of a module that only the launcher builds. */
    String classPathOf(String module) throws IOException {
        Path target = home.resolve("benchmarks").resolve(module).resolve("target/quick");
        return target.resolve("classes") + File.pathSeparator + Files.readString(target.resolve("classpath.txt"));
    }

    Contest contest() {
        return new Contest(repeats, work.resolve("runs"), progress);
    }

    /** Holds a contest and prints its standings. */
    Standings hold(Query query, List<Entrant> entrants, Dropouts dropouts) throws IOException {
        Standings standings = contest().hold(query, entrants, dropouts);
        out.printf("%n%s", Report.of(standings));
        return standings;
    }

    Path newFolder(String name) throws IOException {
        return emptied(work.resolve("runs").resolve(name));
    }

    static Path emptied(Path folder) throws IOException {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return Files.createDirectories(folder);
    }
}
