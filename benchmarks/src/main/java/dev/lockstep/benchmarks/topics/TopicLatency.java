package dev.lockstep.benchmarks.topics;

import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The time from sending a transaction to Kafka until a consumer has its checked delta, at a steady rate. */
public record TopicLatency(double medianMillis, double p99Millis) {
    private static final int PER_SECOND = 200;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** As many transactions again come first, unmeasured. */
    public static TopicLatency of(TopicEngine engine, Query query, Input input, int transactions, Path folder)
            throws IOException {
        String sink = engine.broker().newSink();
        try (TopicWriter topics = engine.broker().writer(input);
                ViewReader view = KafkaViews.reader(sink, query.name(), new Properties())) {
            topics.sendTransaction();
            Process process = new ProcessBuilder(
                            engine.launcher().command(query.flow(), topics.url(), sink, false, folder))
                    .redirectError(folder.resolve("run.log").toFile())
                    .start();
            try (RelationalRevision first = view.oldest(PATIENCE)
                    .orElseThrow(() -> new IOException(engine.name() + " published nothing; see " + folder))) {
                return measure(topics, view, following(view, first.manifest().position()), transactions);
            } finally {
                process.destroy();
                process.onExit().join();
            }
        }
    }

    private static TopicLatency measure(TopicWriter topics, ViewReader view, Position start, int transactions)
            throws IOException {
        CompletableFuture<long[]> writer = CompletableFuture.supplyAsync(() -> write(topics, 2 * transactions));
        long[] seen = new long[2 * transactions];
        Position position = start;
        for (int next = 0; next < seen.length; next++) {
            position = following(view, position);
            seen[next] = System.nanoTime();
        }
        long[] sent = writer.join();
        double[] millis = IntStream.range(transactions, seen.length)
                .mapToDouble(next -> (double) (seen[next] - sent[next]) / 1e6)
                .sorted()
                .toArray();
        return new TopicLatency(millis[transactions / 2], millis[transactions * 99 / 100]);
    }

    private static Position following(ViewReader view, Position position) throws IOException {
        if (view.next(position, PATIENCE) instanceof Next.Delta delta) {
            return delta.manifest().position();
        }
        throw new IOException("Nothing was published after " + position);
    }

    private static long[] write(TopicWriter topics, int transactions) {
        long[] sent = new long[transactions];
        long start = System.nanoTime();
        try {
            for (int next = 0; next < transactions; next++) {
                LockSupport.parkNanos(start + 1_000_000_000L * next / PER_SECOND - System.nanoTime());
                sent[next] = System.nanoTime();
                topics.sendTransaction();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sent;
    }
}
