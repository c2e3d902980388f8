package dev.lockstep.debezium.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import io.debezium.config.CommonConnectorConfig;
import io.debezium.config.Field;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PassedPropertiesTest {
    private static final Properties OWN = EngineSettings.of("test", Object.class, "{}");
    private static final List<PassedProperties.Ban> BANS =
            List.of(new PassedProperties.Ban("slot\\..*", "the slot is ours"));

    private static void check(String name, String value) {
        new PassedProperties(Map.of(name, value))
                .check(
                        OWN,
                        BANS,
                        Field.setOf(CommonConnectorConfig.MAX_BATCH_SIZE, CommonConnectorConfig.MAX_QUEUE_SIZE));
    }

    @ParameterizedTest
    @CsvSource({"poll.interval.ms, 5", "heartbeat.interval.ms, 100", "snapshot.mode, no_data"})
    void whatBreaksNoPromiseGoesOnTopOfLockstepsSettings(String name, String value) {
        check(name, value);

        assertThat(new PassedProperties(Map.of(name, value)).over(OWN))
                .containsEntry(name, value)
                .containsEntry("name", "test");
    }

    @ParameterizedTest
    @CsvSource({
        "table.include.list, hide changes",
        "internal.skipped.operations, hide changes",
        "transforms.mask.type, change the events",
        "snapshot.mode, its own snapshots",
        "offset.storage, commits with the data",
        "database.password, the URL and the environment",
        "slot.name, the slot is ours",
        "errors.max.retries, counts on its value"
    })
    void theRestIsRefusedWithItsReasonAndWithoutItsValue(String name, String reason) {
        LockstepException refusal = catchThrowableOfType(LockstepException.class, () -> check(name, "sesame"));

        assertThat(refusal.code()).isEqualTo(ErrorCode.BAD_ARGUMENT);
        assertThat(refusal.report()).contains(name, reason).doesNotContain("sesame");
    }

    @Test
    void aValueThatMakesAnotherSettingInvalidIsRefused() {
        assertThatThrownBy(() -> check("max.batch.size", "100000")).hasMessageContaining("max.queue.size");
    }
}
