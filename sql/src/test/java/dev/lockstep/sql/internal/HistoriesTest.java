package dev.lockstep.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.operators.internal.plan.Query;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every revision of a maintained query is PostgreSQL's answer then. {@code -Dlockstep.sql.cases=N} runs more random ones. */
class HistoriesTest {
    private static final int RANDOM_CASES = Integer.getInteger("lockstep.sql.cases", 400);
    private static final int SEED = Integer.getInteger("lockstep.sql.seed", 1);
    private static final int HISTORIES = 8;
    private static final int HISTORIES_OF_A_LISTED_QUERY = 4;

    private static final List<History> histories = new ArrayList<>();
    private static Oracle postgres;

    @BeforeAll
    static void makeHistories() throws SQLException {
        postgres = new Oracle();
        for (int i = 0; i < HISTORIES; i++) {
            histories.add(new History(postgres, SEED * HISTORIES + i));
        }
    }

    @AfterAll
    static void disconnect() {
        postgres.close();
    }

    @TestFactory
    Stream<DynamicTest> listedQueries() {
        return Scripts.lines("histories.txt")
                .map(query -> dynamicTest(query, () -> {
                    Query planned = Scripts.plan(query);
                    assertThat(Oracle.columnsOf(planned)).as(query).isEqualTo(postgres.columnsOf(query));
                    for (History history : histories.subList(0, HISTORIES_OF_A_LISTED_QUERY)) {
                        assertSame(query, planned, history);
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> randomQueries() {
        return Stream.generate(new RandomQueries(SEED)::next)
                .limit(RANDOM_CASES)
                .map(query -> dynamicTest(query, () -> {
                    Query planned = assertDoesNotThrow(() -> Scripts.plan(query), query);
                    assertThat(Oracle.columnsOf(planned)).as(query).isEqualTo(postgres.columnsOf(query));
                    assertSame(query, planned, histories.get(Math.floorMod(query.hashCode(), HISTORIES)));
                }));
    }

    private static void assertSame(String query, Query planned, History history) {
        History.Results expected = assertDoesNotThrow(() -> history.expected(query, planned.schema()), query);
        History.Results actual = assertDoesNotThrow(() -> history.actual(planned, query.hashCode()), query);
        for (int i = 0;
                i < Math.min(expected.revisions().size(), actual.revisions().size());
                i++) {
            assertThat(actual.revisions().get(i))
                    .as("revision %d of %s", i, query)
                    .isEqualTo(expected.revisions().get(i));
        }
        assertThat(actual.revisions().size())
                .as("the revisions before an error of %s", query)
                .isEqualTo(expected.revisions().size());
    }
}
