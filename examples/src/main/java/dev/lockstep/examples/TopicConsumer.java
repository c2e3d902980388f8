package dev.lockstep.examples;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import java.time.Duration;
import java.util.Properties;
import java.util.function.Consumer;

/**
 * Prints a view from its Kafka topics: a complete revision, and then one whole, verified revision after another.
 *
 * <p>Arguments: {@code kafka://host:port/prefix} as the sink was given it, and the view.
 */
public final class TopicConsumer {
    private static final Duration WAIT = Duration.ofSeconds(30);

    private TopicConsumer() {}

    public static void main(String[] arguments) {
        follow(arguments[0], arguments[1], System.out::println);
    }

    /** Returns with the first answer that is no delta: a reset, a failure or a retirement. */
    static void follow(String url, String view, Consumer<String> out) {
        try (ViewReader reader = KafkaViews.reader(url, view, new Properties())) {
            Position position;
            try (RelationalRevision first = reader.oldest(WAIT)
                    .orElseThrow(() -> new IllegalStateException("the topics have no revision of " + view))) {
                first.rows().forEach(row -> out.accept(row.toJson()));
                out.accept("= " + first.manifest());
                position = first.manifest().position();
            }
            while (!Thread.currentThread().isInterrupted()) {
                Next next = reader.next(position, WAIT);
                if (next instanceof Next.Delta delta) {
                    delta.changes().forEach(change -> out.accept(change.before() + " -> " + change.after()));
                    out.accept("= " + delta.manifest());
                    position = delta.manifest().position();
                } else if (!(next instanceof Next.Pending)) {
                    out.accept(next.toString());
                    return;
                }
            }
        }
    }
}
