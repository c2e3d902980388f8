package dev.lockstep.kafka.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class TopicsPositionTest {
    @Test
    void theDocumentedPositionIsReadAndWrittenBack() {
        String text =
                "kafka2:t:31506712:t:orders=public:0~shop.public.orders#1x4f2k=17,0,4;5~transaction#9bq0z1=12:0/0/hpg3k2ju8w///";

        TopicsPosition position = TopicsPosition.parse(text);

        assertThat(position.commit()).isEqualTo(31_506_712);
        assertThat(position.cursor(new TopicPartition("shop.public.orders", 2)).offset())
                .isEqualTo(4);
        assertThat(position.cursor(new TopicPartition("shop.transaction", 0)).offset())
                .isEqualTo(12);
        assertThat(position.topicIds()).containsEntry("shop.transaction", "9bq0z1");
        assertThat(position.text()).isEqualTo(text);
        assertThat(position.commitHistory().text()).isEqualTo("0/0/hpg3k2ju8w///");
    }

    @Test
    void aKafka1PositionHasNoIdsAndNoHistory() {
        TopicsPosition position = TopicsPosition.parse("kafka1:e:0:b:orders=public:0~shop.public.orders=17/5/9/2");

        assertThat(position.isPerEvent()).isTrue();
        assertThat(position.decoderState()).isEqualTo("b:orders=public");
        assertThat(position.cursors())
                .isEqualTo(Map.of(new TopicPartition("shop.public.orders", 0), new PartitionCursor(17, 5, 9, 2)));
        assertThat(position.topicIds()).isEmpty();
        assertThat(position.history()).isEmpty();
    }

    @Test
    void thePositionOfAnotherSourceIsRefused() {
        assertThatThrownBy(() -> TopicsPosition.parse("engine2:100::")).hasMessageContaining("another kind of source");
    }
}
