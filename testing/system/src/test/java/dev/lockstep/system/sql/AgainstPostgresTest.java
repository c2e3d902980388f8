package dev.lockstep.system.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.operators.internal.Oracle;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.Scripts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Every expected answer here is PostgreSQL's. */
class AgainstPostgresTest {
    private static final int MANGLED_CASES = 2000;
    private static final String DATA_EXCEPTION = "22";
    private static final String FEATURE_NOT_SUPPORTED = "0A";

    private static Oracle postgres;

    @BeforeAll
    static void connect() throws SQLException {
        postgres = new Oracle();
    }

    @AfterAll
    static void disconnect() {
        postgres.close();
    }

    @TestFactory
    Stream<DynamicTest> constants() {
        return Scripts.lines("constants.txt")
                .map(constant -> dynamicTest(constant, () -> assertSame("SELECT " + constant)));
    }

    @TestFactory
    Stream<DynamicTest> queries() {
        return Scripts.lines("queries.txt").map(query -> dynamicTest(query, () -> assertSame(query)));
    }

    @Test
    void stringsThatOnlyALineBreakSeparatesAreOne() throws SQLException {
        assertSame("SELECT E'a' -- first\r\n  -- second\n '\\tb'");
    }

    @TestFactory
    Stream<DynamicTest> keys() {
        return Scripts.lines("keys.txt")
                .map(line -> dynamicTest(line, () -> {
                    String query = line.substring(0, line.indexOf(" => "));
                    Schema schema = Scripts.plan(query).schema();
                    String key = schema.key()
                            .map(columns -> columns.stream()
                                    .map(schema.names()::get)
                                    .collect(Collectors.joining(", ", "(", ")")))
                            .orElse("none");
                    assertThat(query + " => " + key).isEqualTo(line);
                    postgres.answer(query);
                    postgres.assertBorneOut(schema, query);
                }));
    }

    /**
     * A mangled query may be refused, with a place. But if it is planned, it means what it means to PostgreSQL. The last
     * test is a floor, without which a planner that refuses everything would pass.
     */
    @TestFactory
    Stream<DynamicTest> mangledQueries() {
        List<String> valid = new ArrayList<>();
        List<String> validButRefused = new ArrayList<>();
        Stream<DynamicTest> cases = Stream.generate(new MangledQueries(1)::next)
                .limit(MANGLED_CASES)
                .map(query -> dynamicTest(query, () -> {
                    boolean isValid = postgres.accepts(query);
                    if (isValid) {
                        valid.add(query);
                    }
                    try {
                        Scripts.plan(query);
                    } catch (LockstepException refusal) {
                        assertThat(refusal.facts()).as(query).containsKey(Fact.POSITION);
                        if (isValid) {
                            validButRefused.add(query);
                        }
                        return;
                    }
                    assertSame(query);
                }));
        DynamicTest floor = dynamicTest("nearly all that PostgreSQL answers are planned", () -> {
            assertThat(valid).hasSizeGreaterThan(MANGLED_CASES / 10);
            assertThat(validButRefused).hasSizeLessThan(valid.size() / 15);
        });
        return Stream.concat(cases, Stream.of(floor));
    }

    private static void assertSame(String query) throws SQLException {
        Oracle.Answer expected;
        try {
            expected = postgres.answer(query);
        } catch (SQLException refusal) {
            assertFailsToo(query, refusal);
            return;
        }
        try {
            Query planned = Scripts.plan(query);
            assertThat(postgres.answer(planned)).as(query).isEqualTo(expected);
            postgres.assertBorneOut(planned.schema(), query);
        } catch (LockstepException e) {
            throw new AssertionError(query + " should give " + expected + ", not " + e.report(), e);
        }
    }

    private static void assertFailsToo(String query, SQLException refusal) {
        // SQL leaves open whether an operand that cannot affect the result is evaluated. PostgreSQL sometimes does.
        // It also folds every branch of a choice that may depend on the time zone.
        boolean badValue = refusal.getSQLState().startsWith(DATA_EXCEPTION)
                || refusal.getMessage().contains("cannot convert");
        boolean avoidable = badValue
                && (query.matches(".* (AND|OR|IN) .*")
                        || (query.matches(".*(CASE|coalesce).*") && query.contains("timestamptz")));
        // PostgreSQL has no plan for some full joins.
        boolean unplannable = refusal.getSQLState().startsWith(FEATURE_NOT_SUPPORTED) && query.contains("FULL JOIN");
        // Since version 16, PostgreSQL does not ask for this either.
        boolean lacksAlias = refusal.getMessage().contains("subquery in FROM must have an alias");
        try {
            Oracle.Answer answer = postgres.answer(Scripts.plan(query));
            assertThat(avoidable || unplannable || lacksAlias)
                    .as("%s gave %s, not %s", query, answer, refusal.getMessage())
                    .isTrue();
        } catch (LockstepException e) {
            assertThat(e.code().errorClass()).as(query).isNotEqualTo(ErrorClass.BUG);
        }
    }
}
