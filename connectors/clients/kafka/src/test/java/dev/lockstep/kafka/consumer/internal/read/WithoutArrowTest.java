package dev.lockstep.kafka.consumer.internal.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.kafka.consumer.internal.wire.ChangeTopicLayout;
import dev.lockstep.kafka.consumer.internal.wire.RecordFormat;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** This module's classpath has no Arrow, like that of most consumers. */
class WithoutArrowTest {
    private static long rowsOfNoPartitions(RecordFormat encoding) {

        ChangeTopicLayout layout = new ChangeTopicLayout(encoding, new Schema(List.of(), Optional.empty()), List.of());
        try (ChangeBuffer rows = new ChangeTopic("v", null).rows(layout, List.of())) {
            return rows.bytes();
        }
    }

    @Test
    void onlyAnArrowTopicNeedsIt() {
        assertThat(rowsOfNoPartitions(RecordFormat.JSON)).isZero();
        assertThatThrownBy(() -> rowsOfNoPartitions(RecordFormat.ARROW))
                .hasMessageContaining("arrow-vector is not on the classpath");
    }
}
