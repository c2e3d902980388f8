package dev.lockstep.testing.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

class ScratchKafkaTest {
    @Test
    void keepsItsTopicsWhenItIsKilled() throws Exception {
        try (ScratchKafka kafka = ScratchKafka.start(Map.of())) {
            kafka.createTopic("orders", 3);

            kafka.restart();

            try (Admin admin = kafka.admin()) {
                assertThat(admin.listTopics().names().get()).containsExactly("orders");
            }
        }
    }
}
