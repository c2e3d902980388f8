package dev.lockstep.kafka.consumer.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.LockstepException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicAddressTest {
    @ParameterizedTest
    @CsvSource({
        "Net_sales, Net_sales",
        "net sales, net-20sales",
        "net-20sales, net-2d20sales",
        "a.b, a-2eb",
        "é, -c3-a9"
    })
    void noTwoViewsShareATopic(String view, String escaped) {
        TopicAddress address = TopicAddress.parse("kafka://127.0.0.1:1,[::1]:2/shop?format=arrow");

        assertThat(address.changeTopic(view)).isEqualTo("shop." + escaped);
        assertThat(address.manifestTopic(view)).isEqualTo("shop-manifests." + escaped);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kafka://me:secret@localhost:1/shop",
                "kafka://localhost/shop",
                "kafka://localhost:1/",
                "kafka://localhost:1/a-manifests"
            })
    void aWrongUrlIsRefusedAndNotRepeated(String url) {
        assertThatThrownBy(() -> TopicAddress.parse(url))
                .isInstanceOf(LockstepException.class)
                .hasMessageNotContaining("localhost")
                .hasMessageNotContaining("secret");
    }
}
