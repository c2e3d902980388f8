package dev.lockstep.debezium.json.internal.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.debezium.json.internal.scan.JsonScanner;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceBlockTest {
    @Test
    void blocksThatDifferInADigitOrAreAbsentAreEachReadForWhatTheySay() {
        Random random = new Random(1);
        DebeziumEvent event = new DebeziumEvent();
        int table = 1;
        for (int i = 0; i < 5000; i++) {
            table = random.nextInt(30) == 0 ? 1 + random.nextInt(9) : table;
            int transaction = 90 + random.nextInt(i % 500 < 100 ? 20 : 10);
            int millis = 1000 + random.nextInt(9000);
            if (random.nextInt(50) == 0) {
                read(event, "{\"ts_ms\":7}");
                assertThat(event.origin().transaction()).isNull();
                assertThat(event.micros()).isEqualTo(7000);
            }

            read(
                    event,
                    "{\"source\":{\"ts_ms\":%d,\"schema\":\"é\",\"table\":\"t%d\",\"txId\":%d,\"lsn\":%d},\"op\":\"c\"}"
                            .formatted(millis, table, transaction, 100 + random.nextInt(900)));

            assertThat(event.origin().table()).isEqualTo("t" + table);
            assertThat(event.origin().transaction()).isEqualTo(Integer.toString(transaction));
            assertThat(event.micros()).isEqualTo(millis * 1000L);
            assertThat(event.operation()).isEqualTo(DebeziumEvent.Operation.INSERT);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1x3", "023"})
    void aBlockThatIsNoLongerJsonDoesNotFit(String id) {
        DebeziumEvent event = new DebeziumEvent();
        read(event, "{\"op\":\"c\",\"source\":{\"txId\":123}}");

        assertThatThrownBy(() -> read(event, "{\"op\":\"c\",\"source\":{\"txId\":" + id + "}}"))
                .isInstanceOf(JsonScanner.Malformed.class);
    }

    private static void read(DebeziumEvent event, String line) {
        byte[] bytes = (line + "\n").getBytes(UTF_8);
        JsonScanner json = new JsonScanner();
        json.start(Arrays.copyOf(bytes, bytes.length + JsonScanner.SLACK_BYTES), 0, bytes.length - 1);
        event.read(json);
    }
}
