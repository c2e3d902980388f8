package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.live.Backlog;
import dev.lockstep.benchmarks.live.Latency;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Lockstep against embedded Debezium with an empty handler, which is the least that following a database can cost. */
record LiveTrials(Bench bench) {
    List<Finding> backlog() throws IOException {
        int transactions = bench.scaled(250_000);
        Backlog backlog = Backlog.measure(
                transactions,
                bench.lockstep().storeIn(bench.newFolder("backlog")),
                bench.lockstep().meter(),
                bench.classPathOf("debezium"));
        bench.out()
                .printf(
                        Locale.ROOT,
                        "%nbacklog of %,d transactions: Lockstep %.2f s, empty handler %.2f s%n",
                        transactions,
                        backlog.lockstepSeconds(),
                        backlog.handlerSeconds());
        boolean isLongEnough = backlog.lockstepSeconds() > 0 && backlog.handlerSeconds() > 0;
        return List.of(Finding.atLeast(
                0.8,
                "live backlog: rows per second, against an empty handler",
                isLongEnough ? backlog.handlerSeconds() / backlog.lockstepSeconds() : Double.NaN));
    }

    List<Finding> latency() throws IOException {
        int transactions = bench.scaled(15_000);
        Latency ours = Latency.ofLockstep(transactions, bench.lockstep().storeIn(bench.newFolder("latency")));
        Latency theirs =
                Latency.ofHandler(transactions, bench.newFolder("handler-latency"), bench.classPathOf("debezium"));
        print("Lockstep", ours);
        print("empty handler", theirs);
        return List.of(
                Finding.atMost(
                        1.5,
                        "commit to visible revision: p50, against an empty handler",
                        ours.medianMillis() / theirs.medianMillis()),
                Finding.atMost(
                        1.5,
                        "commit to visible revision: p99, against an empty handler",
                        ours.p99Millis() / theirs.p99Millis()),
                Finding.atMost(
                        2,
                        "idle CPU above an empty handler, % of a core",
                        100 * (ours.idleCores() - theirs.idleCores())));
    }

    private void print(String follower, Latency latency) {
        bench.out()
                .printf(
                        Locale.ROOT,
                        "%n%s at 500 transactions a second: p50 %.1f ms, p99 %.1f ms; idle %.1f%% of a core%n",
                        follower,
                        latency.medianMillis(),
                        latency.p99Millis(),
                        100 * latency.idleCores());
    }
}
