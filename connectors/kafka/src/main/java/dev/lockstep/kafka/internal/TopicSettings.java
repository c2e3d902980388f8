package dev.lockstep.kafka.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Gives the sink's topics the settings under which they keep a view. The brokers' defaults do not: they delete records after
 * a week, and keep one copy. Any consumer that asks for a missing topic creates it with those.
 */
final class TopicSettings {
    /** For so long every delta stays readable. After that, only the newest row of each key does. */
    private static final Duration HISTORY = Duration.ofDays(7);

    private static final int REPLICAS = 3;
    private static final String POLICY = "cleanup.policy";
    private static final String IN_SYNC = "min.insync.replicas";

    private final Admin admin;
    private final Map<String, String> wanted;
    private final Consumer<String> notices;
    private final Set<String> secured = new HashSet<>();

    TopicSettings(Admin admin, long largestRecord, Consumer<String> notices) {
        this.admin = admin;
        this.notices = notices;
        this.wanted = Map.of(
                POLICY,
                "compact",
                "min.compaction.lag.ms",
                Long.toString(HISTORY.toMillis()),
                "max.message.bytes",
                Long.toString(largestRecord));
    }

    /** With three replicas, of which two must take each record, unless the brokers are fewer or their defaults higher. */
    void create(String topic, int partitions) {
        CreateTopicsResult usual = admin.createTopics(
                List.of(new NewTopic(topic, Optional.of(partitions), Optional.empty()).configs(wanted)),
                new CreateTopicsOptions().validateOnly(true));
        int replicas = Math.max(
                await(usual.replicationFactor(topic), topic, "Create and DescribeConfigs"), possibleReplicas());
        Map<String, String> settings = new HashMap<>(wanted);
        if (replicas >= REPLICAS
                && value(Failures.await(usual.config(topic)), IN_SYNC).equals("1")) {
            settings.put(IN_SYNC, "2");
        }
        Failures.await(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) replicas).configs(settings)))
                .all());
        secured.add(topic);
    }

    private int possibleReplicas() {
        return Math.min(
                REPLICAS, Failures.await(admin.describeCluster().nodes()).size());
    }

    /** Compacts a topic that would delete its records. Settings that the topic has of its own stay, apart from that. */
    void secure(String topic) {
        if (!secured.add(topic)) {
            return;
        }
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Config config =
                requireNonNull(await(admin.describeConfigs(List.of(resource)).all(), topic, "DescribeConfigs")
                        .get(resource));
        boolean expires = !value(config, "retention.ms").equals("-1")
                || !value(config, "retention.bytes").equals("-1");
        if (value(config, POLICY).contains("delete") && expires) {
            List<AlterConfigOp> changes = wanted.entrySet().stream()
                    .filter(setting -> setting.getKey().equals(POLICY)
                            || config.get(setting.getKey()).source() != ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                    .map(setting -> new AlterConfigOp(
                            new ConfigEntry(setting.getKey(), setting.getValue()), AlterConfigOp.OpType.SET))
                    .toList();
            await(
                    admin.incrementalAlterConfigs(Map.of(resource, changes)).all(),
                    topic,
                    "AlterConfigs, to set cleanup.policy=compact on a topic that would delete the view's rows");
            notices.accept(topic + " would have deleted the view's rows in time, so it now has cleanup.policy=compact");
        }
        int replicas = requireNonNull(
                        Failures.await(admin.describeTopics(List.of(topic)).allTopicNames())
                                .get(topic))
                .partitions()
                .get(0)
                .replicas()
                .size();
        if (replicas == 1 && possibleReplicas() > 1) {
            notices.accept(topic + " has one replica, so one disk's loss would lose it; reassign its partitions");
        }
    }

    private static String value(Config config, String name) {
        return Optional.ofNullable(config.get(name)).map(ConfigEntry::value).orElse("");
    }

    private static <T> T await(Future<T> answer, String topic, String rights) {
        try {
            return Failures.await(answer);
        } catch (KafkaException e) {
            if (e.getCause() != null && e.getCause().getCause() instanceof AuthorizationException) {
                throw ErrorCode.SINK_REFUSED
                        .error("the login needs " + rights, e)
                        .with(Fact.TOPIC, topic);
            }
            throw e;
        }
    }
}
