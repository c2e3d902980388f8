package dev.lockstep.benchmarks.live;

import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.revisions.StoreReader;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * The time from sending a commit to PostgreSQL until another process knows of it, at a steady rate, and what the follower
 * then spends while nothing happens.
 *
 * @param idleCores the share of one core
 */
public record Latency(double medianMillis, double p99Millis, double idleCores) {
    private static final int PER_SECOND = 500;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** Returns once the next transaction can be seen. */
    private interface Watch {
        void awaitNext() throws IOException;
    }

    /** A revision counts as seen when a reader has its checked delta. */
    public static Latency ofLockstep(int transactions, LockstepStore store) throws IOException {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of());
                ViewReader reader = StoreReader.open(store.path()).reader(Ledger.VIEW)) {
            Ledger ledger = Ledger.create(server, "");
            Process engine = start(store.run(Ledger.FLOW, ledger.database().url()), store.folder());
            try (RelationalRevision first =
                    reader.oldest(PATIENCE).orElseThrow(() -> new IOException("Lockstep published nothing"))) {
                Position[] position = {first.manifest().position()};
                return measure(ledger, transactions, engine, () -> {
                    if (!(reader.next(position[0], PATIENCE) instanceof Next.Delta delta)) {
                        throw new IOException("Lockstep stopped after " + position[0]);
                    }
                    position[0] = delta.manifest().position();
                });
            } finally {
                stop(engine);
            }
        }
    }

    /** The handler writes a byte to a pipe for each entry. */
    public static Latency ofHandler(int transactions, Path folder, String classPath) throws IOException {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of())) {
            Ledger ledger = Ledger.create(server, classPath);
            Process handler = start(ledger.attachHandler("handler", Long.MAX_VALUE, true), folder);
            try {
                return measure(ledger, transactions, handler, () -> {
                    if (handler.getInputStream().read() < 0) {
                        throw new IOException("The handler stopped; see " + folder);
                    }
                });
            } finally {
                stop(handler);
            }
        }
    }

    private static Process start(List<String> command, Path folder) throws IOException {
        return new ProcessBuilder(command)
                .redirectError(folder.resolve("run.log").toFile())
                .start();
    }

    private static void stop(Process follower) {
        follower.destroy();
        follower.onExit().join();
    }

    /** As many transactions again come first, unmeasured. The idle spell is as long as the measured one. */
    private static Latency measure(Ledger ledger, int transactions, Process follower, Watch watch) throws IOException {
        ledger.database().execute(Ledger.insertion("-1", "-1"));
        watch.awaitNext();
        CompletableFuture<long[]> writer = CompletableFuture.supplyAsync(() -> write(ledger, 2 * transactions));
        long[] nanos = new long[2 * transactions];
        for (int next = 0; next < nanos.length; next++) {
            watch.awaitNext();
            nanos[next] = System.nanoTime();
        }
        long[] sent = writer.join();
        double[] millis = IntStream.range(transactions, nanos.length)
                .mapToDouble(next -> (double) (nanos[next] - sent[next]) / 1e6)
                .sorted()
                .toArray();
        return new Latency(
                millis[transactions / 2],
                millis[transactions * 99 / 100],
                idleCores(follower, 1_000_000_000L * transactions / PER_SECOND));
    }

    private static long[] write(Ledger ledger, int transactions) {
        long[] sent = new long[transactions];
        try (Connection connection = ledger.database().connect();
                PreparedStatement insert = connection.prepareStatement(Ledger.insertion("?::bigint", "?::bigint"))) {
            long start = System.nanoTime();
            for (int next = 0; next < transactions; next++) {
                waitUntil(start + 1_000_000_000L * next / PER_SECOND);
                insert.setLong(1, next);
                insert.setLong(2, next);
                sent[next] = System.nanoTime();
                insert.execute();
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return sent;
    }

    private static double idleCores(Process follower, long nanos) {
        waitUntil(System.nanoTime() + nanos / 4);
        Duration before = follower.info().totalCpuDuration().orElseThrow();
        waitUntil(System.nanoTime() + nanos);
        return (double) follower.info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .minus(before)
                        .toNanos()
                / (double) nanos;
    }

    private static void waitUntil(long nanoTime) {
        for (long left; (left = nanoTime - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }
}
