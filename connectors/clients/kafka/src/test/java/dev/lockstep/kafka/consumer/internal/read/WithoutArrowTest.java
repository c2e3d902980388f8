package dev.lockstep.kafka.consumer.internal.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.kafka.consumer.internal.wire.Encoding;
import dev.lockstep.kafka.consumer.internal.wire.TopicLayout;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** This module's classpath has no Arrow, like that of most consumers. */
class WithoutArrowTest {
    private static long rowsOfNoPartitions(Encoding encoding) {

        TopicLayout layout = new TopicLayout(encoding, new Schema(List.of(), Optional.empty()), List.of());
        try (ChangeBuffer rows = new ChangeTopic("v", null).rows(layout, List.of())) {
            return rows.bytes();
        }
    }

    @Test
    void onlyAnArrowTopicNeedsIt() {
        assertThat(rowsOfNoPartitions(Encoding.JSON)).isZero();
        assertThatThrownBy(() -> rowsOfNoPartitions(Encoding.ARROW))
                .hasMessageContaining("arrow-vector is not on the classpath");
    }
}
