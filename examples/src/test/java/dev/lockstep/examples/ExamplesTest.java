package dev.lockstep.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.kafka.KafkaSink;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String FLOW = """
            CREATE TABLE stock (item text PRIMARY KEY, units int);
            CREATE MATERIALIZED VIEW available AS SELECT item, units FROM stock WHERE units > 0""";

    @TempDir
    Path folder;

    private final List<String> lines = new CopyOnWriteArrayList<>();

    private FlowEngine open() {
        FlowEngine engine =
                FlowEngine.at(folder.resolve("store")).notices(notice -> {}).open();
        engine.activate(FLOW);
        engine.manualSource()
                .begin()
                .insert("stock", "mug", 1)
                .insert("stock", "pot", 0)
                .commit("t1");
        return engine;
    }

    @Test
    void theEmbeddedPipelinePrintsEachChange() {
        EmbeddedPipeline.run(lines::add);

        assertThat(lines)
                .contains("the north has 9.99")
                .filteredOn(line -> !line.startsWith("the north"))
                .containsExactly(
                        "starting from revenue revision 0",
                        "null -> {\"region\":\"north\",\"revenue\":29.99}",
                        "{\"region\":\"north\",\"revenue\":29.99} -> {\"region\":\"north\",\"revenue\":9.99}",
                        "null -> {\"region\":\"south\",\"revenue\":20.00}");
    }

    private Future<Boolean> startInvalidator(ExecutorService thread) {
        return thread.submit(() -> {
            CacheInvalidator.follow(
                    folder.resolve("store"), "available", folder.resolve("position"), new CacheInvalidator.Cache() {
                        @Override
                        public void evict(String key) {
                            lines.add(key);
                        }

                        @Override
                        public void clear() {
                            lines.add("all");
                        }
                    });
            return true;
        });
    }

    @Test
    void theInvalidatorEvictsWhatChangedAlsoWhileItWasAway() {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        try (FlowEngine engine = open()) {
            Future<Boolean> first = startInvalidator(thread);
            await().atMost(PATIENCE).until(() -> Files.exists(folder.resolve("position")));
            first.cancel(true);
            assertThat(thread.submit(() -> true)).succeedsWithin(PATIENCE);
            engine.manualSource()
                    .begin()
                    .update("stock", "mug", 0)
                    .update("stock", "pot", -1)
                    .commit("t2");

            Future<Boolean> second = startInvalidator(thread);
            await().atMost(PATIENCE).until(() -> lines.size() == 2);
            engine.retire("available");

            assertThat(second).succeedsWithin(PATIENCE);
            assertThat(lines).containsExactly("all", "[mug]", "all");
        } finally {
            thread.shutdownNow();
        }
    }

    @Test
    void theTopicConsumerPrintsEveryRevision() {
        String url = "kafka://" + ScratchKafka.shared().bootstrap() + "/examples";
        try (FlowEngine engine = open()) {
            engine.publishTo(KafkaSink.to(url, new Properties()));
            CompletableFuture<Void> consumer =
                    CompletableFuture.runAsync(() -> TopicConsumer.follow(url, "available", lines::add));
            engine.manualSource().begin().update("stock", "mug", 2).commit("t2");
            await().atMost(PATIENCE).until(() -> lines.size() == 5 || consumer.isDone());
            engine.retire("available");

            assertThat(consumer).succeedsWithin(PATIENCE);
            assertThat(lines)
                    .containsExactly(
                            "= available revision 0",
                            "null -> {\"item\":\"mug\",\"units\":1}",
                            "= available revision 1, transaction t1",
                            "{\"item\":\"mug\",\"units\":1} -> {\"item\":\"mug\",\"units\":2}",
                            "= available revision 2, transaction t2",
                            "Retired[]");
        }
    }
}
