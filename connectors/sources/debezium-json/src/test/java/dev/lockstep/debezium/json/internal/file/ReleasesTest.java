package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.MemoryStore.column;
import static dev.lockstep.debezium.json.internal.MemoryStore.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One script through several releases of Debezium. Each value is the script's own, or is known to be lost. */
class ReleasesTest extends EventFileFixture {
    private static final Column ID = column("id", Type.INTEGER);
    private static final Type TIMESTAMP = Type.of(Kind.TIMESTAMP);

    private void filter(String release, Column... columns) throws IOException {
        settings = RecordingsTest.RECORDED;
        store = new MemoryStore(table(RelationName.of("edges"), 1, columns));
        run(RecordingsTest.resource("releases/" + release + ".jsonl"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.9", "2.2", "2.7-in-Tokyo", "3.6", "3.7"})
    void theInfinitiesAreRecovered(String release) throws IOException {
        filter(
                release,
                ID,
                column("d", Type.of(Kind.DATE)),
                column("ts", TIMESTAMP),
                column("ts3", Type.timestamp(Kind.TIMESTAMP, 3)),
                column("tstz", Type.of(Kind.TIMESTAMPTZ)));

        assertThat(store.changes().get(0)).contains("+1" + " infinity".repeat(4), "+2" + " -infinity".repeat(4));
        assertThat(store.changes().get(1)).contains("+11" + " infinity".repeat(4), "+12" + " -infinity".repeat(4));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1.9          | <undecodable>       | <undecodable>          | <undecodable>
            2.2          | <undecodable>       | <undecodable>          | <undecodable>
            2.7-in-Tokyo | <undecodable>       | <undecodable>          | <undecodable>
            3.6          | 0001-01-01 00:00:00 | 0001-01-01 00:00:00+00 | <undecodable>
            3.7          | 0001-01-01 00:00:00 | 0001-01-01 00:00:00+00 | {"0001-01-01 00:00:00"}
            """)
    void anEarlyTimestampIsNeverShifted(String release, String copied, String copiedZoned, String inArray)
            throws IOException {
        filter(
                release,
                ID,
                column("ts", TIMESTAMP),
                column("tstz", Type.of(Kind.TIMESTAMPTZ)),
                column("tsa", Type.arrayOf(TIMESTAMP)));

        assertThat(store.rows(0))
                .contains(
                        List.of("3", copied, copiedZoned, inArray),
                        List.of("13", "0001-01-01 00:00:00", "0001-01-01 00:00:00+00", inArray));
    }

    @ParameterizedTest
    @CsvSource({
        "1.9, <null or unchanged> <null or unchanged>",
        "2.2, <unchanged> <null or unchanged>",
        "2.7-in-Tokyo, <unchanged> <unchanged>",
        "3.7, <unchanged> <unchanged>"
    })
    void aLargeArrayThatAnUpdateLeavesAloneIsNeverNull(String release, String cells) throws IOException {
        filter(release, ID, column("ia", Type.arrayOf(Type.INTEGER)), column("ua", Type.arrayOf(Type.of(Kind.UUID))));

        assertThat(store.changes().get(3)).containsExactly("~20 " + cells);
    }
}
