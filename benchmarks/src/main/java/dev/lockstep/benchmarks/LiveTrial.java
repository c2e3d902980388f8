package dev.lockstep.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.benchmarks.engine.Usage;
import dev.lockstep.benchmarks.live.Backlog;
import dev.lockstep.benchmarks.live.BacklogReader;
import dev.lockstep.benchmarks.live.FenceCost;
import dev.lockstep.benchmarks.live.Latency;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Lockstep on a live PostgreSQL, beside pg_recvlogical, embedded Debezium with an empty handler, and Flink CDC. */
record LiveTrial(Bench bench) {
    private static final int STORED_ORDERS = 200_000;

    List<Finding> hold() throws IOException {
        return Stream.of(backlog(), latency(), fence()).flatMap(List::stream).toList();
    }

    private List<Finding> backlog() throws IOException {
        int sales = bench.scaled(250_000);
        List<Map<String, Usage>> runs = new ArrayList<>();
        for (int run = 1; run <= bench.repeats(); run++) {
            bench.progress().printf("live backlog: run %d of %d%n", run, bench.repeats());
            Path folder = bench.newFolder("backlog");
            LockstepStore store = bench.lockstep().storeIn(folder);
            List<String> flinkJvm = Stream.concat(
                            bench.flinkJvmOptions().stream(), Stream.of("-cp", bench.classPathOf("flink-cdc")))
                    .toList();
            runs.add(new Backlog(
                            bench.scaled(STORED_ORDERS), sales, bench.lockstep().meter(), folder)
                    .measure(
                            List.of(
                                    new BacklogReader.RecvLogical(),
                                    new BacklogReader.Lockstep(store),
                                    new BacklogReader.Debezium(bench.classPathOf("debezium")),
                                    new BacklogReader.FlinkCdc(flinkJvm, folder.resolve("savepoints"))),
                            store));
        }
        print("%na backlog of %,d transactions%n", sales);
        Usage receiver = printMedian(runs, "pg_recvlogical");
        Usage ours = printMedian(runs, "Lockstep");
        Usage debezium = printMedian(runs, "Debezium");
        Usage flink = printMedian(runs, "Flink CDC");
        return List.of(
                Finding.atLeast(
                        0.8,
                        "live backlog: rate, against pg_recvlogical",
                        ratio(receiver.wallSeconds(), ours.wallSeconds())),
                Finding.atMost(
                        0.5,
                        "live backlog: CPU, against Debezium with an empty handler",
                        ratio(ours.cpuSeconds(), debezium.cpuSeconds())),
                Finding.noted("live backlog: rate, against Flink CDC", ratio(flink.wallSeconds(), ours.wallSeconds())),
                Finding.noted(
                        "live backlog: events per CPU second, against Flink CDC",
                        ratio(flink.cpuSeconds(), ours.cpuSeconds())));
    }

    private Usage printMedian(List<Map<String, Usage>> runs, String reader) {
        Usage usage = Usage.median(runs.stream().map(run -> run.get(reader)).toList());
        print(
                "  %-16s %6.1f s %6.1f CPU s %,7.0f MiB%n",
                reader, usage.wallSeconds(), usage.cpuSeconds(), usage.peakMebibytes());
        return usage;
    }

    /** At a small scale, a time without its start-up can be zero or less. */
    private static double ratio(double dividend, double divisor) {
        return dividend > 0 && divisor > 0 ? dividend / divisor : Double.NaN;
    }

    private List<Finding> latency() throws IOException {
        bench.progress().println("live latency");
        Latency latency = Latency.measure(
                bench.scaled(STORED_ORDERS),
                bench.scaled(6_000),
                bench.lockstep().storeIn(bench.newFolder("latency")));
        Latency.Percentiles ours = latency.lockstep();
        Latency.Percentiles theirs = latency.recvLogical();
        print("%nfrom a commit to its line, at %d transactions a second%n", Latency.PER_SECOND);
        print("  pg_recvlogical   median %.2f ms, p99 %.2f ms%n", theirs.medianMillis(), theirs.p99Millis());
        print("  deltas --follow  median %.2f ms, p99 %.2f ms%n", ours.medianMillis(), ours.p99Millis());
        return List.of(
                Finding.atMost(
                        6,
                        "commit to a line: median, against pg_recvlogical",
                        ours.medianMillis() / theirs.medianMillis()),
                Finding.atMost(
                        10, "commit to a line: p99, against pg_recvlogical", ours.p99Millis() / theirs.p99Millis()),
                Finding.atMost(1, "idle engine, % of a core", 100 * latency.idleCores()));
    }

    private List<Finding> fence() throws IOException {
        bench.progress().println("live fence");
        FenceCost cost = FenceCost.measure(
                bench.scaled(STORED_ORDERS), bench.scaled(10), bench.lockstep().storeIn(bench.newFolder("fence")));
        print(
                "%npgbench: %,.0f transactions a second with the fence, and %,.0f without%n",
                cost.withFence(), cost.withoutFence());
        return List.of(Finding.atLeast(
                0.95, "pgbench with the fence, against the same without", cost.withFence() / cost.withoutFence()));
    }

    @FormatMethod
    private void print(String format, Object... arguments) {
        bench.out().printf(Locale.ROOT, format, arguments);
    }
}
