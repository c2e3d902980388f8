package dev.lockstep.kafka.source.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the Kafka clients, and retries their requests. Each wait is short, so that an outage is reported and a stop is
 * noticed.
 */
final class BrokerAccess {
    /** Brokers before Kafka 2.8 give topics no ids. */
    static final String NO_ID = "0";

    private static final Duration ATTEMPT = Duration.ofSeconds(1);
    private static final Duration QUIET_OUTAGE = Duration.ofSeconds(3);
    private static final Duration LONGEST_OUTAGE = Duration.ofSeconds(15);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    /** Unwinds a run that has been asked to stop. */
    static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1;

        Stopped() {
            super(null, null, false, false);
        }
    }

    private final Map<String, Object> properties = new HashMap<>();
    private final Notices notices;
    private final CountDownLatch stop = new CountDownLatch(1);
    private boolean waitsOutOutages;
    private boolean hasAnswered;
    private SourceMonitor monitor = new SourceMonitor(Clock.systemUTC());
    private @Nullable Admin admin;

    BrokerAccess(String servers, Map<String, Object> client, Notices notices) {
        this.notices = notices;
        properties.put("max.poll.records", 2000);
        // A partition that is resumed must wait for the fetch that is under way without it.
        properties.put("fetch.max.wait.ms", 50);
        properties.putAll(client);
        properties.keySet().removeIf(name -> name.startsWith("group."));
        properties.putAll(Map.of(
                "bootstrap.servers",
                servers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "none",
                "enable.auto.commit",
                false,
                "allow.auto.create.topics",
                false));
    }

    /**
     * Sets whether to wait through an outage of any length. That applies only once a broker has answered, so a wrong address
     * is still reported.
     */
    void waitOutOutages(boolean waits) {
        waitsOutOutages = waits;
    }

    void reportTo(SourceMonitor newMonitor) {
        monitor = newMonitor;
    }

    SourceMonitor monitor() {
        return monitor;
    }

    private Admin admin() {
        if (admin == null) {
            admin = Admin.create(properties);
        }
        return admin;
    }

    void closeAdmin() {
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
    }

    KafkaConsumer<byte[], byte[]> newConsumer() {
        return new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Repeats a request, which is given its timeout, until it is answered. */
    <T> T ask(Function<Duration, T> request) {
        long start = System.nanoTime();
        boolean isTold = false;
        while (true) {
            requireRunning();
            try {
                T answer = request.apply(ATTEMPT);
                hasAnswered = true;
                monitor.up();
                return answer;
            } catch (RetriableException e) {
                Duration outage = Duration.ofNanos(System.nanoTime() - start);
                if (outage.compareTo(LONGEST_OUTAGE) > 0 && !(waitsOutOutages && hasAnswered)) {
                    throw ErrorCode.SOURCE_UNAVAILABLE.error("no Kafka broker answers", e);
                }
                if (outage.compareTo(QUIET_OUTAGE) > 0 && !isTold) {
                    notices.warn("No Kafka broker answers. Lockstep keeps trying.");
                    monitor.down("no Kafka broker answers");
                    isTold = true;
                }
                pause(RETRY_PAUSE);
            }
        }
    }

    /**
     * Refuses compacted topics. Nothing would show the missing records: offsets may have gaps anyway, and a snapshot has no
     * count.
     */
    void refuseCompacted(Set<String> topics) {
        for (String topic : topics) {
            if (ask(timeout -> isCompacted(topic, timeout))) {
                throw ErrorCode.CONNECTOR_SETUP
                        .error("topic " + topic + " is compacted, so it may lack snapshot rows and changes")
                        .with(Fact.REMEDY, "cleanup.policy=delete");
            }
        }
    }

    /** A hash of the id of each of these topics that exists. A topic that is made anew has another. */
    Map<String, String> idsOf(Set<String> topics) {
        return ask(timeout -> {
            Map<String, String> ids = new HashMap<>();
            admin().describeTopics(topics, new DescribeTopicsOptions().timeoutMs((int) timeout.toMillis()))
                    .topicNameValues()
                    .forEach((topic, answer) -> {
                        try {
                            Uuid id = answer.toCompletionStage()
                                    .toCompletableFuture()
                                    .join()
                                    .topicId();
                            ids.put(
                                    topic,
                                    id.equals(Uuid.ZERO_UUID)
                                            ? NO_ID
                                            : Integer.toUnsignedString(
                                                    id.toString().hashCode(), Character.MAX_RADIX));
                        } catch (CompletionException e) {
                            if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                                throw e.getCause() instanceof KafkaException cause ? cause : e;
                            }
                        }
                    });
            return ids;
        });
    }

    /**
     * Whether an ACL hides a topic. Listing topics just leaves it out, while asking for it by name is refused even if it does
     * not exist.
     */
    boolean hides(String topic) {
        try {
            idsOf(Set.of(topic));
            return false;
        } catch (TopicAuthorizationException e) {
            return true;
        }
    }

    private boolean isCompacted(String topic, Duration timeout) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            Map<ConfigResource, Config> configs = admin().describeConfigs(
                            List.of(resource), new DescribeConfigsOptions().timeoutMs((int) timeout.toMillis()))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            return configs.values().stream()
                    .map(config -> config.get("cleanup.policy"))
                    .anyMatch(policy -> policy != null && policy.value().contains("compact"));
        } catch (CompletionException e) {
            if (e.getCause() instanceof AuthorizationException) {
                notices.warn("The settings of " + topic + " cannot be read. It must not be compacted.");
                return false;
            }
            throw e.getCause() instanceof KafkaException cause ? cause : e;
        }
    }

    void pause(Duration time) {
        try {
            if (stop.await(time.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new Stopped();
            }
        } catch (InterruptedException e) {
            // The interrupt flag is left clear, since it would close the store's files at the last flush.
            throw new Stopped();
        }
    }

    void requireRunning() {
        if (stop.getCount() == 0) {
            throw new Stopped();
        }
    }

    void stop() {
        stop.countDown();
    }

    /**
     * Translates a client's exception. One about a property can quote its value, which may be a secret, so only its class is
     * passed on.
     */
    static LockstepException explain(KafkaException fault) {
        if (fault instanceof AuthenticationException || fault instanceof AuthorizationException) {
            return ErrorCode.CONNECTOR_SETUP.error("Kafka refuses access: " + fault.getMessage());
        }
        String message = String.valueOf(fault.getMessage());
        if (fault instanceof ConfigException || message.startsWith("Failed to construct")) {
            Throwable cause = Objects.requireNonNullElse(fault.getCause(), fault);
            return ErrorCode.CONNECTOR_SETUP.error(
                    "no Kafka client can be made from the URL's hosts and the client properties ("
                            + cause.getClass().getSimpleName() + ")");
        }
        return ErrorCode.SOURCE_UNAVAILABLE.error("Kafka has failed: " + message, fault);
    }
}
