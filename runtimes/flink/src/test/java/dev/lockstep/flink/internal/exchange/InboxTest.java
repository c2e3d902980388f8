package dev.lockstep.flink.internal.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.flink.internal.state.Shards;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboxTest {
    private static final int PORT = 5;
    private static final EndOfRun RUN = new EndOfRun(0, 1, 400);

    @ParameterizedTest
    @ValueSource(longs = {0, 40_000, Long.MAX_VALUE})
    void aRunWaitsForEverySenderAndThenComesInVersionOrder(long budgetBytes, @TempDir Path scratch) {
        List<String> taken = new ArrayList<>();
        try (Inbox inbox = new Inbox(scratch, budgetBytes)) {
            for (String sender : List.of("first", "second", "")) {
                assertThat(inbox.take(0)).isNull();
                send(sender, inbox);
            }
            try (Inbox.Run run = inbox.take(0)) {
                for (PortRows rows = run.rows(PORT); rows.advance(); ) {
                    taken.add(rows.version() + " " + new String(rows.row(), UTF_8).strip() + " " + rows.weight());
                }
            }
            assertThat(inbox.isEmpty()).isTrue();
        }

        assertThat(taken)
                .isEqualTo(IntStream.rangeClosed(1, 400)
                        .boxed()
                        .flatMap(version -> Stream.of(version + " first 2", version + " second 2"))
                        .toList());
        assertThat(scratch).isEmptyDirectory();
    }

    /** A sender without a name has only its report to send. */
    private static void send(String name, Inbox inbox) {
        ParcelWriter exchange = new ParcelWriter(new Shards(0, 1), bytes -> {
            Parcel parcel = Parcel.read(bytes);
            if (parcel instanceof Parcel.Rows rows) {
                inbox.add(rows, bytes);
            } else {
                inbox.add((Parcel.Reported) parcel);
            }
        });
        exchange.begin(RUN);
        byte[] row = (name + " ".repeat(300)).getBytes(UTF_8);
        for (int version = 1; version <= 400 && !name.isEmpty(); version++) {
            exchange.toShard(0, PORT, row, version, 3);
            exchange.toShard(0, PORT, row, version, -1);
        }
        exchange.end(RUN, 3, 1);
    }
}
