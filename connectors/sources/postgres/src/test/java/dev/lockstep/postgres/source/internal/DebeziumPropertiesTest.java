package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DebeziumPropertiesTest {
    /** Nothing connects to it. */
    private static final String URL = "postgres://app@localhost/shop";

    private final List<String> notices = new ArrayList<>();

    @Test
    void tuningIsIgnoredWithOneWarning() {
        PostgresSource.of(URL, Map.of(), notices::add).close();
        PostgresSource.of(URL, Map.of("poll.interval.ms", "1", "max.queue.size.in.bytes", "9"), notices::add)
                .close();

        assertThat(notices)
                .singleElement()
                .asString()
                .contains("no effect: max.queue.size.in.bytes, poll.interval.ms.");
    }

    @Test
    void anyOtherPropertyIsRefusedWithoutItsValue() {
        assertThat(Rig.refusal(
                        ErrorCode.BAD_ARGUMENT,
                        () -> PostgresSource.of(URL, Map.of("database.password", "sesame"), notices::add)))
                .hasMessageContaining("database.password")
                .hasMessageNotContaining("sesame");
    }
}
