package dev.lockstep.kafka.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopicsUrlTest {
    @Test
    void thePatternStaysAsItWasTyped() {
        TopicsUrl url =
                TopicsUrl.parse("kafka://one:9092,[::1]:9093/(shop|bank)\\d+%20?transactions=per-event&buffer-mb=2");

        assertThat(url)
                .isEqualTo(new TopicsUrl(
                        "one:9092,[::1]:9093", "(shop|bank)\\d+%20", true, 2 << 20, Duration.ofSeconds(2)));
    }

    @Test
    void thePatternMatchesAWholeNameOrItsStartUpToADot() {
        assertThat(TopicsUrl.parse("kafka://one:9092/shop").topics())
                .accepts("shop", "shop.transaction", "shop.public.orders")
                .rejects("shop2.public.orders", "my.shop");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "one/shop",
                "one:9092",
                "one:9092/shop(",
                "ann:hunter2@one:9092/shop",
                "one:9092/shop?settle-ms=-1",
                "one:9092/shop?password=hunter2"
            })
    void aBadUrlIsRefusedAndNotRepeated(String rest) {
        assertThatThrownBy(() -> TopicsUrl.parse("kafka://" + rest))
                .hasMessageNotContaining("hunter2")
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.BAD_ARGUMENT));
    }
}
