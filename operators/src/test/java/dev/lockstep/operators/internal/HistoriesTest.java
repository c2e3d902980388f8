package dev.lockstep.operators.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.DatabaseLocale;
import dev.lockstep.sql.internal.RandomQueries;
import dev.lockstep.sql.internal.Scripts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every revision of a maintained query is PostgreSQL's answer then. A random one also draws the database's collation and the time zone. {@code -Dlockstep.sql.cases=N} runs more random ones. */
class HistoriesTest {
    private static final int RANDOM_CASES = Integer.getInteger("lockstep.sql.cases", 400);
    private static final int SEED = Integer.getInteger("lockstep.sql.seed", 1);
    private static final int HISTORIES = 10;
    private static final int HISTORIES_OF_A_LISTED_QUERY = 4;

    private static final List<History> histories = new ArrayList<>();
    private static final List<Oracle> databases = new ArrayList<>();
    private static Oracle postgres;

    @BeforeAll
    static void makeHistories() throws SQLException {
        for (DatabaseLocale locale : DatabaseLocale.values()) {
            databases.add(new Oracle(locale));
        }
        postgres = databases.get(0);
        for (int i = 0; i < HISTORIES; i++) {
            // The first four have the plain locale, and each other locale has two.
            histories.add(new History(databases.get(Math.max(0, i / 2 - 1)), SEED * HISTORIES + i));
        }
    }

    @AfterAll
    static void disconnect() {
        databases.forEach(Oracle::close);
    }

    @TestFactory
    Stream<DynamicTest> listedQueries() {
        return Scripts.lines("histories.txt")
                .map(query -> dynamicTest(query, () -> {
                    postgres.setZone("UTC");
                    Query planned = Scripts.plan(query);
                    assertThat(Oracle.columnsOf(planned)).as(query).isEqualTo(postgres.columnsOf(query));
                    for (History history : histories.subList(0, HISTORIES_OF_A_LISTED_QUERY)) {
                        assertSame(query, planned, history);
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> listedQueriesInEachLocale() {
        return Scripts.lines("locales.txt")
                .map(query -> dynamicTest(query, () -> {
                    for (int i = HISTORIES_OF_A_LISTED_QUERY; i < HISTORIES; i++) {
                        assertSameIn(query, histories.get(i), DatabaseLocale.ZONES.get(i % 2 == 0 ? 0 : i / 2 - 1));
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> randomQueries() {
        Random draws = new Random(SEED);
        return Stream.generate(new RandomQueries(SEED)::next)
                .limit(RANDOM_CASES)
                .map(query -> {
                    History history = histories.get(draws.nextInt(HISTORIES));
                    String zone = DatabaseLocale.ZONES.get(draws.nextInt(DatabaseLocale.ZONES.size()));
                    return dynamicTest(query, () -> assertSameIn(query, history, zone));
                });
    }

    private static void assertSameIn(String query, History history, String zone) throws SQLException {
        Oracle database = history.postgres();
        database.setZone(zone);
        Query planned = assertDoesNotThrow(() -> database.plan(query), query);
        assertThat(Oracle.columnsOf(planned)).as(query).isEqualTo(database.columnsOf(query));
        assertSame(query, planned, history);
    }

    private static void assertSame(String query, Query planned, History history) {
        History.Results expected = assertDoesNotThrow(() -> history.expected(query, planned.schema()), query);
        History.Results actual = assertDoesNotThrow(() -> history.actual(planned, query.hashCode()), query);
        for (int i = 0;
                i < Math.min(expected.revisions().size(), actual.revisions().size());
                i++) {
            assertThat(actual.revisions().get(i))
                    .as("revision %d under %s of %s", i, history.postgres(), query)
                    .isEqualTo(expected.revisions().get(i));
        }
        assertThat(actual.revisions().size())
                .as("the revisions before an error of %s", query)
                .isEqualTo(expected.revisions().size());
    }
}
