package dev.lockstep.debezium.json.internal.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.Events;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.source.SourceMonitor;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class MonitorTest extends EventFileFixture {
    @Test
    void aFileIsUpAndItsBacklogIsWhatHasNotBeenRead() throws IOException {
        run(Events.insert(7, 1));

        assertThat(store.monitor().read().isUp()).isTrue();
        assertThat(store.monitor().read().backlog()).contains(new SourceMonitor.Backlog(0, SourceMonitor.Unit.BYTES));
    }

    @Test
    void aBadLineIsDownWithTheRestAsItsBacklog() throws IOException {
        refusal(ErrorCode.EVENT_MALFORMED, 2, Events.insert(7, 1), "{]", "null\n".repeat(100_000));

        assertThat(store.monitor().read().isUp()).isFalse();
        assertThat(store.monitor().read().backlog().orElseThrow().amount()).isBetween(250_000L, 500_000L);
    }
}
