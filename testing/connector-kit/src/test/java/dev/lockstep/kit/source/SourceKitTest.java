package dev.lockstep.kit.source;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.kit.source.QueueFixture.Flaw;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceKitTest {
    @TestFactory
    Stream<DynamicTest> aSoundSourcePasses() {
        return SourceKit.checks(() -> new QueueFixture(Flaw.NONE));
    }

    @TestFactory
    Stream<DynamicTest> aSourceMayDeclineALateTable() {
        return SourceKit.checks(() -> new QueueFixture(Flaw.DECLINES_LATE_TABLES))
                .filter(check -> check.getDisplayName().contains("late table"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            REPEATS_LAST_TRANSACTION        | every position    | has sent one twice or left one out
            SKIPS_FIRST_TRANSACTION         | every position    | has sent one twice or left one out
            GIVES_THE_BATCH_END_AS_POSITION | every position    | stands at transaction 1, but should stand at 3
            KEEPS_ITS_OWN_POSITION          | before and after  | after a crash before a flush: the store stands at transaction 0
            ACKNOWLEDGES_BEFORE_FLUSH       | before and after  | after a crash before a flush: the store stands at transaction 0
            ACKNOWLEDGES_BEFORE_FLUSH       | acknowledges only | acknowledged transaction 2 while only 0 was durable
            COMMITS_EACH_CHANGE             | whole             | only part of a transaction
            COMMITS_FULL_BATCHES            | whole             | only part of a transaction
            READS_UNFINISHED_TRANSACTION    | whole             | row 0 of kit_accounts is 996 and should be 997
            MERGES_TRANSACTIONS             | whole             | one commit went from transaction 0 to 3
            FORGETS_ITS_SNAPSHOT_WAS_LOST   | within a snapshot | after a crash within the first snapshot: the store stands at
            IGNORES_LATE_TABLES             | behind a backlog  | left a table waiting
            SNAPSHOTS_THE_PRESENT           | behind a backlog  | a snapshot does not fit the position
            """)
    void aBrokenSourceFails(Flaw flaw, String check, String message) {
        assertFails(flaw, check, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NEVER_FLUSHES       | and stops     | Call ChangeWriter.flush() before waiting
            IGNORES_STOP        | and stops     | did not return within 200 ms after stop()
            IGNORES_UNTIL_IDLE  | whole         | did not return within 200 ms with untilIdle
            IGNORES_LATE_TABLES | table while   | left a table waiting
            """)
    void aSourceThatKeepsTheKitWaitingFails(Flaw flaw, String check, String message) {
        assertFails(flaw, check, message);
    }

    private static void assertFails(Flaw flaw, String name, String message) {
        DynamicTest check = SourceKit.checks(() -> new QueueFixture(flaw))
                .filter(each -> each.getDisplayName().contains(name))
                .findFirst()
                .orElseThrow();

        assertThatThrownBy(check.getExecutable()::execute)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(check.getDisplayName())
                .hasMessageContaining(message);
    }
}
