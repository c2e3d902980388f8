package dev.lockstep.kafka.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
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
    private final Set<String> created;
    private final Set<String> checked = new HashSet<>();

    TopicSettings(Admin admin, long largestRecord, Set<String> created, Consumer<String> notices) {
        this.created = created;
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
        KafkaSinkErrors.await(usual.all());
        // The brokers tell their defaults only to a login with DescribeConfigs.
        int replicas = Math.max(ifPermitted(usual.replicationFactor(topic)).orElse(1), possibleReplicas());
        Map<String, String> settings = new HashMap<>(wanted);
        if (needsMoreInSync(replicas, ifPermitted(usual.config(topic)))) {
            settings.put(IN_SYNC, "2");
        }
        // Noted first, since the answer can be lost.
        created.add(topic);
        KafkaSinkErrors.await(
                admin.createTopics(List.of(new NewTopic(topic, partitions, (short) replicas).configs(settings)))
                        .all());
        checked.add(topic);
    }

    private static boolean needsMoreInSync(int replicas, Optional<Config> config) {
        return replicas >= REPLICAS
                && config.map(known -> value(known, IN_SYNC)).orElse("1").equals("1");
    }

    private List<Integer> brokers() {
        return KafkaSinkErrors.await(admin.describeCluster().nodes()).stream()
                .map(Node::id)
                .toList();
    }

    private int possibleReplicas() {
        return Math.min(REPLICAS, brokers().size());
    }

    /**
     * Compacts a topic that would delete its records. Settings that the topic has of its own stay, apart from that.
     *
     * @param isUnused whether the sink has yet to commit anything to it
     */
    void ensureCompacted(String topic, boolean isUnused) {
        if (!checked.add(topic)) {
            return;
        }
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Config config = ifPermitted(requireNonNull(
                        admin.describeConfigs(List.of(resource)).values().get(resource)))
                .orElse(null);
        List<TopicPartitionInfo> partitions = requireNonNull(KafkaSinkErrors.await(
                                admin.describeTopics(List.of(topic)).allTopicNames())
                        .get(topic))
                .partitions();
        if (config == null && !created.contains(topic)) {
            String need = "the login needs DescribeConfigs to check that " + topic + " is compacted";
            if (isUnused) {
                throw ErrorCode.SINK_REFUSED
                        .error(need + "; grant that, or delete the empty topic for the sink to create it")
                        .with(Fact.TOPIC, topic);
            }
            notices.accept(need);
        } else if (config != null && expires(config)) {
            Map<String, String> settings = new HashMap<>(wanted);
            // An empty topic with the brokers' own policy is one that they have created, and it has nothing to move.
            boolean isReplicated = isUnused && !isOwn(config, POLICY) && replicate(topic, partitions);
            if (isReplicated && needsMoreInSync(possibleReplicas(), Optional.of(config))) {
                settings.put(IN_SYNC, "2");
            }
            settings.keySet().removeIf(name -> !name.equals(POLICY) && isOwn(config, name));
            alter(resource, settings);
            notices.accept(topic + " would have deleted the view's rows in time, so it now has cleanup.policy=compact");
            if (isReplicated) {
                return;
            }
        }
        if (partitions.get(0).replicas().size() == 1 && possibleReplicas() > 1) {
            notices.accept(topic + " has one replica, so one disk's loss would lose it; reassign its partitions");
        }
    }

    private static boolean expires(Config config) {
        return value(config, POLICY).contains("delete")
                && (!value(config, "retention.ms").equals("-1")
                        || !value(config, "retention.bytes").equals("-1"));
    }

    private static boolean isOwn(Config config, String name) {
        return config.get(name).source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG;
    }

    private void alter(ConfigResource topic, Map<String, String> settings) {
        List<AlterConfigOp> changes = settings.entrySet().stream()
                .map(setting -> new AlterConfigOp(
                        new ConfigEntry(setting.getKey(), setting.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        if (!isPermitted(admin.incrementalAlterConfigs(Map.of(topic, changes)).all())) {
            throw ErrorCode.SINK_REFUSED
                    .error(
                            "the login needs AlterConfigs, to set cleanup.policy=compact on a topic that would delete the view's rows")
                    .with(Fact.TOPIC, topic.name());
        }
    }

    /** Gives each partition as many replicas as a new topic would get. Says false if the login may not. */
    private boolean replicate(String topic, List<TopicPartitionInfo> partitions) {
        List<Integer> brokers = new ArrayList<>(brokers());
        Map<TopicPartition, Optional<NewPartitionReassignment>> moves = new HashMap<>();
        for (TopicPartitionInfo partition : partitions) {
            Collections.shuffle(brokers);
            List<Integer> replicas = Stream.concat(partition.replicas().stream().map(Node::id), brokers.stream())
                    .distinct()
                    .limit(REPLICAS)
                    .toList();
            if (replicas.size() > partition.replicas().size()) {
                moves.put(
                        new TopicPartition(topic, partition.partition()),
                        Optional.of(new NewPartitionReassignment(replicas)));
            }
        }
        return moves.isEmpty()
                || isPermitted(admin.alterPartitionReassignments(moves).all());
    }

    private static String value(Config config, String name) {
        return Optional.ofNullable(config.get(name)).map(ConfigEntry::value).orElse("");
    }

    private static boolean isPermitted(Future<?> answer) {
        try {
            KafkaSinkErrors.await(answer);
            return true;
        } catch (KafkaException e) {
            if (e.getCause() != null && e.getCause().getCause() instanceof AuthorizationException) {
                return false;
            }
            throw e;
        }
    }

    private static <T> Optional<T> ifPermitted(Future<T> answer) {
        return isPermitted(answer) ? Optional.of(KafkaSinkErrors.await(answer)) : Optional.empty();
    }
}
