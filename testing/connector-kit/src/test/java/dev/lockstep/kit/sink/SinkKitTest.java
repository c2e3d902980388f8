package dev.lockstep.kit.sink;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.kit.sink.MemoryDestination.Flaw;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkKitTest {
    private static Stream<DynamicTest> checksOf(Flaw flaw) {
        return SinkKit.of(() -> new MemoryDestination(flaw))
                .withPatience(Duration.ZERO)
                .checks();
    }

    @TestFactory
    Stream<DynamicTest> aRightSinkPasses() {
        return checksOf(Flaw.NONE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            WRITES_ROWS_AT_ONCE     | COMMIT              | The rows of items before the commit must have id = [1, 2, 3]
            WRITES_ROWS_AT_ONCE     | REPLACE             | The rows of items after a crash in a replacement
            SAVES_POSITION_AT_ONCE  | CRASH_BEFORE_COMMIT | The position of items after a crash before the commit must be revision 1
            SAVES_POSITION_AT_CLOSE | CRASH_AFTER_COMMIT  | The position of items after a crash that followed the commit
            COMMITS_AT_CLOSE        | CLOSE               | The position of items after a close without a commit
            SKIPS_EMPTY_DELTAS      | COMMIT              | The position of items after a commit whose last delta had no changes
            REMOVES_EVERY_COPY      | COMMIT              | The rows of labels after the commit
            KEEPS_ROWS_IN_REPLACE   | REPLACE             | The rows of items after a replacement with other columns
            SKIPS_EMPTY_ALTERATIONS | ALTER               | The position of items after a crash in a change of columns
            KEEPS_OLD_ROWS_IN_ALTER | ALTER               | The rows of items after a change of columns
            DOES_NOT_FENCE          | FENCE_IDLE          | An older connection must not commit
            DOES_NOT_FENCE          | FENCE_BUSY          | An older connection must not commit
            FENCES_AS_AN_OUTAGE     | FENCE_IDLE          | A fenced connection must throw SINK_FENCED
            IGNORES_RETIRE          | RETIRE              | The position of items after items was retired must be absent
            FORGETS_FAILED_VIEWS    | FAIL                | The position of items after the news of a failure
            """)
    void aBrokenSinkIsToldWhatItDidWrong(Flaw flaw, SinkCheck check, String message) {
        DynamicTest test = checksOf(flaw)
                .filter(each -> each.getDisplayName().equals(check.rule()))
                .findAny()
                .orElseThrow();

        assertThatThrownBy(test.getExecutable()::execute)
                .isInstanceOf(AssertionError.class)
                .hasMessageStartingWith(message);
    }
}
