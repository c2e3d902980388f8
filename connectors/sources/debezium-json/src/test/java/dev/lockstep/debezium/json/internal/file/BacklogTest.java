package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.format.error.ErrorCode.EVENT_MALFORMED;
import static dev.lockstep.format.error.ErrorCode.ROW_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.Fact;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs so long that the reader runs ahead of the engine. */
class BacklogTest extends EventFileFixture {
    private static final int LINES = 12_000;
    private static final int LINES_PER_TRANSACTION = 100;

    /** The row of each line has the line's number as its id. */
    private final String[] lines = IntStream.rangeClosed(1, LINES)
            .mapToObj(line -> insert(transactionOf(line), line))
            .toArray(String[]::new);

    private static int transactionOf(int line) {
        return (line - 1) / LINES_PER_TRANSACTION + 1;
    }

    private static List<String> transactionsBefore(int end) {
        return Stream.concat(Stream.of("snapshot"), IntStream.range(1, end).mapToObj(Integer::toString))
                .toList();
    }

    @Test
    void everyChangeArrivesInOrderWhateverItsSize() throws IOException {
        lines[7_000] = event("c", "null", item(7_001, "x".repeat(300_000)), ",'txId':" + transactionOf(7_001));

        run(lines);

        assertThat(store.transactions()).isEqualTo(transactionsBefore(transactionOf(LINES) + 1));
        assertThat(store.changes().stream()
                        .flatMap(List::stream)
                        .map(change -> Integer.parseInt(change.split(" ", 2)[0])))
                .isEqualTo(IntStream.rangeClosed(1, LINES).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 5_050, LINES - 50})
    void aRefusedChangeIsBlamedBeforeALaterBadLineAndNothingAfterItIsKept(int line) {
        lines[line - 1] = event("d", item(-1, "a"), "null", ",'txId':" + transactionOf(line));
        lines[Math.min(line + 2_000, LINES - 1)] = "oops";

        assertThat(refusal(ROW_NOT_FOUND, line, lines).facts())
                .containsEntry(Fact.TRANSACTION, Integer.toString(transactionOf(line)));
        assertThat(store.transactions()).isEqualTo(transactionsBefore(transactionOf(line)));
    }

    @Test
    void aBadLineKeepsAllThatWasStillUnderWay() {
        lines[9_049] = "oops";

        refusal(EVENT_MALFORMED, 9_050, lines);

        assertThat(store.transactions()).isEqualTo(transactionsBefore(transactionOf(9_050)));
    }
}
