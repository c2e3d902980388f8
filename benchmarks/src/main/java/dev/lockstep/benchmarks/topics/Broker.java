package dev.lockstep.benchmarks.topics;

import static java.util.Objects.requireNonNull;

import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** A private broker, which holds each input once and gives each run a sink of its own. */
public final class Broker implements AutoCloseable {
    private final ScratchKafka kafka = ScratchKafka.start(Map.of());
    private final Map<Input, String> sources = new HashMap<>();
    private int prefixes;

    /** The URL of topics that hold the whole input. */
    String sourceOf(Input input) throws IOException {
        if (!sources.containsKey(input)) {
            try (TopicWriter topics = writer(input)) {
                for (long sent = 0; sent < input.transactions(); sent++) {
                    topics.sendTransaction();
                }
                sources.put(input, topics.url());
            }
        }
        return requireNonNull(sources.get(input));
    }

    TopicWriter writer(Input input) throws IOException {
        return new TopicWriter(kafka, "source" + prefixes++, input);
    }

    String newSink() {
        return "kafka://" + kafka.bootstrap() + "/sink" + prefixes++;
    }

    @Override
    public void close() {
        kafka.close();
    }
}
