package dev.lockstep.kafka.internal;

import static dev.lockstep.kafka.internal.ScratchTopics.KAFKA;
import static dev.lockstep.kafka.internal.ScratchTopics.PATIENCE;
import static dev.lockstep.kafka.internal.ScratchTopics.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkContext;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TopicSettingsTest {
    @RegisterExtension
    final ScratchTopics topics = new ScratchTopics();

    private final History view = History.keyed(Type.INTEGER, Type.TEXT);

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }

    private static void awaitSetting(Admin admin, String topic, String name, String value) {
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(admin.describeConfigs(List.of(resource(topic)))
                                .all()
                                .get()
                                .get(resource(topic))
                                .get(name)
                                .value())
                        .isEqualTo(value));
    }

    @Test
    void aTopicThatAConsumerHasCreatedIsCompacted() throws Exception {
        try (Admin admin = KAFKA.admin()) {
            assertThat(topics.records()).isEmpty();
            awaitSetting(admin, topics.changeTopic(), "cleanup.policy", "delete");
            Sink sink = topics.sink("");
            sink.replace(view.whole("1|a"));
            sink.commit();
            awaitSetting(admin, topics.changeTopic(), "cleanup.policy", "compact");
            awaitSetting(admin, topics.changeTopic(), "min.compaction.lag.ms", "604800000");

            AlterConfigOp deleting =
                    new AlterConfigOp(new ConfigEntry("cleanup.policy", "compact,delete"), AlterConfigOp.OpType.SET);
            admin.incrementalAlterConfigs(Map.of(resource(topics.manifestTopic()), List.of(deleting)))
                    .all()
                    .get();
            awaitSetting(admin, topics.manifestTopic(), "cleanup.policy", "compact,delete");
            assertThat(topics.sink("").position(History.VIEW)).isPresent();
            awaitSetting(admin, topics.manifestTopic(), "cleanup.policy", "compact");
        }
    }

    @Test
    void aTopicWithOthersRecordsIsLeftAsItIs() {
        KAFKA.createTopic(topics.changeTopic(), 1);
        try (Admin admin = KAFKA.admin();
                KafkaProducer<String, String> other =
                        new KafkaProducer<>(KAFKA.clientSettings(), new StringSerializer(), new StringSerializer())) {
            KafkaSinkErrors.await(other.send(new ProducerRecord<>(topics.changeTopic(), "theirs")));
            assertFails(ErrorCode.SINK_REFUSED, () -> topics.sink("").replace(view.whole("1|a")));
            awaitSetting(admin, topics.changeTopic(), "cleanup.policy", "delete");
        }
    }

    @Test
    @SuppressWarnings("try") // The other brokers only have to run.
    void topicsGetThreeReplicasWhereTheBrokersDefaultIsOneWhoeverCreatesThem() throws Exception {
        try (ScratchKafka first = ScratchKafka.start(Map.of());
                ScratchKafka second = first.addBroker(2);
                ScratchKafka third = first.addBroker(3);
                Admin admin = first.admin()) {
            await().atMost(PATIENCE)
                    .until(() -> admin.describeCluster().nodes().get().size() == 3);
            try (KafkaConsumer<String, String> early =
                    new KafkaConsumer<>(first.clientSettings(), new StringDeserializer(), new StringDeserializer())) {
                await().atMost(PATIENCE)
                        .until(() -> !early.partitionsFor("shop.revenue").isEmpty());
            }
            awaitSetting(admin, "shop.revenue", "cleanup.policy", "delete");
            publish(first, "shop", UUID.randomUUID(), sink -> sink.replace(view.whole("1|a")));
            for (String topic : List.of("shop.revenue", "shop-manifests.revenue")) {
                awaitSetting(admin, topic, "min.insync.replicas", "2");
                await().atMost(PATIENCE)
                        .untilAsserted(() -> assertThat(admin.describeTopics(List.of(topic))
                                        .allTopicNames()
                                        .get()
                                        .get(topic)
                                        .partitions()
                                        .get(0)
                                        .isr())
                                .hasSize(3));
            }
        }
    }

    @Test
    void aLoginWithoutDescribeConfigsCreatesTopicsAndGoesOnWithThem() throws Exception {
        try (ScratchKafka kafka = ScratchKafka.start(Map.of(
                        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "allow.everyone.if.no.acl.found", "true"));
                Admin admin = kafka.admin()) {
            kafka.createTopic("shop2.revenue", 1);
            ResourcePattern shops = new ResourcePattern(ResourceType.TOPIC, "shop", PatternType.PREFIXED);
            admin.createAcls(Stream.of(
                                    AclOperation.DESCRIBE, AclOperation.READ, AclOperation.WRITE, AclOperation.CREATE)
                            .map(right -> new AclBinding(
                                    shops,
                                    new AccessControlEntry("User:ANONYMOUS", "*", right, AclPermissionType.ALLOW)))
                            .toList())
                    .all()
                    .get();
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThatThrownBy(admin.describeConfigs(List.of(resource("shop2.revenue")))
                                    .all()::get)
                            .hasCauseInstanceOf(TopicAuthorizationException.class));
            UUID store = UUID.randomUUID();

            assertThat(publish(kafka, "shop", store, sink -> sink.replace(view.whole("1|a"))))
                    .isEmpty();
            assertThat(publish(kafka, "shop", store, sink -> sink.append(view.then("1|b"))))
                    .hasSize(2)
                    .allMatch(notice -> notice.contains("DescribeConfigs"));
            assertThat(assertFails(
                            ErrorCode.SINK_REFUSED,
                            () -> publish(kafka, "shop2", store, sink -> sink.replace(view.whole("1|c")))))
                    .hasMessageContaining("DescribeConfigs");
        }
    }

    /** One run with one commit. Gives its notices. */
    private static List<String> publish(ScratchKafka kafka, String prefix, UUID store, Consumer<Sink> writes) {
        List<String> notices = new ArrayList<>();
        try (Sink sink = KafkaSinkConnector.of(
                        "kafka://" + kafka.bootstrap() + "/" + prefix, ConnectorOptions.none(), System::nanoTime)
                .open(new SinkContext(store, notices::add, abort -> {}))) {
            writes.accept(sink);
            sink.commit();
        }
        return notices;
    }
}
