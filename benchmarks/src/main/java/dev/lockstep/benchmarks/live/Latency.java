package dev.lockstep.benchmarks.live;

import dev.lockstep.benchmarks.engine.ChildProcess;
import dev.lockstep.benchmarks.engine.LockstepStore;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * The time from sending a {@code COMMIT} to PostgreSQL until the transaction's last line has come out of another process, at a
 * steady rate, and what the engine then spends while nothing happens.
 *
 * @param idleCores as a share of one core
 */
public record Latency(Percentiles lockstep, Percentiles recvLogical, double idleCores) {
    public static final int PER_SECOND = 200;
    /** A long-running engine's code is compiled. At the measured rate that would take minutes, so a faster spell comes first. */
    private static final int WARM_UP_FACTOR = 5;

    public record Percentiles(double medianMillis, double p99Millis) {}

    public static Latency measure(int orders, int sales, LockstepStore store) throws IOException {
        try (Shop shop = new Shop(orders)) {
            String url = shop.database().url();
            ChildProcess.run(store.run(Shop.FLOW, url, "--until-idle"), store.folder(), "prepare");
            Percentiles ours;
            double idleCores;
            try (Follower engine = new Follower(
                            store.run(Shop.FLOW, url), store.folder().resolve("run.log"));
                    Follower deltas = new Follower(
                            store.followDeltas(Shop.VIEW, 0), store.folder().resolve("deltas.log"))) {
                ours = afterWarmUp(shop, sales, deltas, "\"commit\"");
                idleCores = idleCores(engine, Duration.ofSeconds(sales).dividedBy(PER_SECOND));
            }
            shop.requireSameRows(store);
            shop.createSlot("lines", "test_decoding");
            List<String> command =
                    BacklogReader.RecvLogical.stream(shop, "lines", "--file=-", "--option=skip-empty-xacts");
            try (Follower lines = new Follower(command, store.folder().resolve("pg_recvlogical.log"))) {
                return new Latency(ours, afterWarmUp(shop, sales, lines, "COMMIT"), idleCores);
            }
        }
    }

    private static Percentiles afterWarmUp(Shop shop, int sales, Follower follower, String end) throws IOException {
        millis(shop, 1, PER_SECOND, follower, end);
        millis(shop, WARM_UP_FACTOR * sales, WARM_UP_FACTOR * PER_SECOND, follower, end);
        double[] millis = millis(shop, sales, PER_SECOND, follower, end);
        return new Percentiles(millis[sales / 2], millis[sales * 99 / 100]);
    }

    /** Each sale's latency, in rising order. */
    private static double[] millis(Shop shop, int sales, int perSecond, Follower follower, String end)
            throws IOException {
        CompletableFuture<long[]> writer = CompletableFuture.supplyAsync(() -> sell(shop, sales, perSecond));
        long[] seen = new long[sales];
        for (int sale = 0; sale < sales; sale++) {
            follower.awaitLineWith(end);
            seen[sale] = System.nanoTime();
        }
        long[] committed = writer.join();
        return IntStream.range(0, sales)
                .mapToDouble(sale -> (double) (seen[sale] - committed[sale]) / 1e6)
                .sorted()
                .toArray();
    }

    /** Gives the time just before each sale's commit. */
    private static long[] sell(Shop shop, int sales, int perSecond) {
        long[] committed = new long[sales];
        try (Connection connection = shop.database().connect();
                PreparedStatement statement = connection.prepareStatement(Shop.SALE)) {
            connection.setAutoCommit(false);
            long start = System.nanoTime();
            for (int sale = 0; sale < sales; sale++) {
                waitUntil(start + 1_000_000_000L * sale / perSecond);
                statement.execute();
                committed[sale] = System.nanoTime();
                connection.commit();
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return committed;
    }

    private static double idleCores(Follower engine, Duration spell) throws IOException {
        waitUntil(System.nanoTime() + spell.toNanos() / 4);
        Duration before = engine.cpu();
        waitUntil(System.nanoTime() + spell.toNanos());
        return (double) engine.cpu().minus(before).toNanos() / (double) spell.toNanos();
    }

    private static void waitUntil(long nanoTime) {
        for (long left; (left = nanoTime - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }
}
