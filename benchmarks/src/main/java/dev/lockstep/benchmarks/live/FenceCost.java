package dev.lockstep.benchmarks.live;

import dev.lockstep.benchmarks.engine.ChildProcess;
import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The sales a second that pgbench commits while Lockstep follows the database, with the fence and without it. */
public record FenceCost(double withFence, double withoutFence) {
    private static final String NO_FENCE = "-Dlockstep.bench.fence=false";
    private static final Pattern RATE = Pattern.compile("tps = ([\\d.]+)");

    /** The tables grow meanwhile, and this order of turns gives both sides the same average size. */
    private static final List<Boolean> TURNS = List.of(true, false, false, true, false, true, true, false);

    /** @param seconds of each turn, after a warm-up that is as long */
    public static FenceCost measure(int orders, int seconds, LockstepStore store) throws IOException {
        try (Shop shop = new Shop(orders)) {
            String url = shop.database().url();
            double with = 0;
            double without = 0;
            for (boolean isFenced : TURNS) {
                ChildProcess.run(store.run(Shop.FLOW, url, "--until-idle"), store.folder(), "prepare");
                shop.settle();
                List<String> run = (isFenced ? store : store.withJvmOption(NO_FENCE)).run(Shop.FLOW, url);
                try (Follower engine = new Follower(run, store.folder().resolve("run.log"))) {
                    pgbench(shop, seconds, store.folder());
                    double rate = pgbench(shop, seconds, store.folder()) * 2 / TURNS.size();
                    engine.requireRunning();
                    with += isFenced ? rate : 0;
                    without += isFenced ? 0 : rate;
                }
            }
            ChildProcess.run(store.run(Shop.FLOW, url, "--until-idle"), store.folder(), "prepare");
            shop.requireSameRows(store);
            return new FenceCost(with, without);
        }
    }

    private static double pgbench(Shop shop, int seconds, Path folder) throws IOException {
        List<String> command = List.of(
                ScratchPostgres.program("pgbench").toString(),
                "--no-vacuum",
                "--protocol=prepared",
                "--client=4",
                "--time=" + seconds,
                "--file=" + Files.writeString(folder.resolve("sale.sql"), Shop.SALE),
                shop.database().url());
        Path report = ChildProcess.run(command, folder, "pgbench");
        Matcher rate = RATE.matcher(Files.readString(report));
        if (!rate.find()) {
            throw new IOException("pgbench reports no rate in " + report);
        }
        return Double.parseDouble(rate.group(1));
    }
}
