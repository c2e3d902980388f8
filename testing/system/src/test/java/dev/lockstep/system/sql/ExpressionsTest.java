package dev.lockstep.system.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.Oracle;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.DatabaseLocale;
import dev.lockstep.sql.internal.Scripts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * Holds expressions to PostgreSQL's type and value, or to its reason for a refusal. In a script,
 * {@code $name = a ; b} defines samples. Each other line is tried with every sample in each place that names them.
 */
class ExpressionsTest {
    private static final Pattern DEFINITION = Pattern.compile("\\$([a-z]+) = (.* ; .*)");
    private static final Pattern PLACE = Pattern.compile("(?<!\\d)\\$([a-z]+)");
    private static final String REFUSED = "refused for ";
    private static final int RANDOM_CASES = Integer.getInteger("lockstep.sql.expressions", 2000);
    private static final List<String> SCRIPTS = List.of(
            "types/json",
            "types/arrays",
            "types/scalars",
            "types/sets",
            "functions/text",
            "functions/patterns",
            "functions/numbers",
            "functions/dates",
            "functions/found");

    private static final Map<DatabaseLocale, Oracle> databases = new HashMap<>();

    /** The one in use. */
    private static Oracle postgres;

    @BeforeAll
    static void connect() throws SQLException {
        for (DatabaseLocale locale : DatabaseLocale.values()) {
            databases.put(locale, new Oracle(locale));
        }
    }

    @AfterAll
    static void disconnect() {
        databases.values().forEach(Oracle::close);
    }

    private static void use(DatabaseLocale locale, String zone) throws SQLException {
        postgres = databases.get(locale);
        postgres.setZone(zone);
    }

    @TestFactory
    Stream<DynamicTest> expressions() {
        return tests(SCRIPTS, DatabaseLocale.UNICODE, "UTC");
    }

    @TestFactory
    Stream<DynamicTest> expressionsInEachZone() {
        return DatabaseLocale.ZONES.stream()
                .flatMap(zone -> tests(List.of("functions/zones"), DatabaseLocale.UNICODE, zone));
    }

    @TestFactory
    Stream<DynamicTest> expressionsInEachCollation() {
        return Stream.of(DatabaseLocale.values())
                .flatMap(locale -> tests(List.of("functions/collations"), locale, "UTC"));
    }

    private static Stream<DynamicTest> tests(List<String> scripts, DatabaseLocale locale, String zone) {
        Map<String, List<String>> samples = new HashMap<>();
        List<DynamicTest> tests = new ArrayList<>();
        scripts.stream().flatMap(script -> Scripts.lines(script + ".txt")).forEach(line -> {
            Matcher definition = DEFINITION.matcher(line);
            if (definition.matches()) {
                samples.put(definition.group(1), List.of(definition.group(2).split(" ; ")));
            } else {
                List<String> expressions = expand(line, samples).toList();
                tests.add(dynamicTest(line, () -> {
                    use(locale, zone);
                    assertThat(expressions.stream().flatMap(ExpressionsTest::difference))
                            .as("under %s", postgres)
                            .isEmpty();
                }));
            }
        });
        return tests.stream();
    }

    @Test
    void randomExpressions() throws SQLException {
        use(DatabaseLocale.UNICODE, "UTC");
        List<RandomExpressions.Drawn> drawn = Stream.generate(
                        new RandomExpressions(Long.getLong("lockstep.sql.seed", 1))::next)
                .limit(RANDOM_CASES)
                .toList();
        assertThat(drawn.stream().flatMap(each -> difference(each.text()).filter(found -> !hasAvoidableError(each))))
                .isEmpty();
        assertThat(drawn.stream().limit(500).map(each -> theirs(each.text())).filter(ExpressionsTest::isRefusal))
                .hasSizeLessThan(150);
    }

    /**
     * SQL leaves open whether an operand that cannot affect the result is evaluated. PostgreSQL skips some beside a null
     * constant, and computes some that AND, OR or a choice does not need. So if an operand fails, either side may.
     */
    private static boolean hasAvoidableError(RandomExpressions.Drawn drawn) {
        String ours = ours(drawn.text());
        String theirs = theirs(drawn.text());
        boolean weFail = isRefusal(ours);
        if (weFail == isRefusal(theirs)) {
            // Nor does it say which of two failing operands comes first.
            return weFail && bothRefuseAPart(drawn, ours) && bothRefuseAPart(drawn, theirs);
        }
        boolean avoidable = weFail
                ? drawn.parts().stream().anyMatch(part -> theirs(part).endsWith("[null]"))
                : drawn.text().matches(".*( AND | OR | IN |CASE|coalesce).*");
        return avoidable && bothRefuseAPart(drawn, weFail ? ours : theirs);
    }

    private static boolean bothRefuseAPart(RandomExpressions.Drawn drawn, String refusal) {
        return drawn.parts().stream()
                .anyMatch(part -> ours(part).equals(refusal) && theirs(part).equals(refusal));
    }

    private static boolean isRefusal(String answer) {
        return answer.startsWith(REFUSED);
    }

    private static Stream<String> expand(String template, Map<String, List<String>> samples) {
        Matcher place = PLACE.matcher(template);
        return place.find()
                ? samples.get(place.group(1)).stream()
                        .flatMap(sample -> expand(
                                template.substring(0, place.start()) + sample + template.substring(place.end()),
                                samples))
                : Stream.of(template);
    }

    private static Stream<String> difference(String expression) {
        String expected = theirs(expression);
        String actual = ours(expression);
        return expected.equals(actual) ? Stream.empty() : Stream.of(expression + " is " + expected + ", not " + actual);
    }

    private static String theirs(String expression) {
        try {
            List<String> row = postgres.rows(
                            "SELECT format_type(pg_typeof(v), -1), v::text FROM (SELECT " + expression + " AS v) q")
                    .get(0);
            return Oracle.shortName(row.get(0).replace("character varying", "text")) + " [" + row.get(1) + "]";
        } catch (SQLException refusal) {
            return REFUSED + RefusalReason.of(refusal);
        }
    }

    /** An expression with a subquery needs operators. */
    private static boolean isConstant(Query query) {
        return query.plan() instanceof PlanNode.Project project && project.input() instanceof PlanNode.Values;
    }

    private static String ours(String expression) {
        Query query = null;
        try {
            query = postgres.plan("SELECT " + expression + " AS v");
            Column column = query.schema().columns().get(0);
            if (!isConstant(query)) {
                return column.type().plain() + " "
                        + postgres.answer(postgres.plan("SELECT (" + expression + ")::text"))
                                .rows()
                                .get(0);
            }
            Expression value = ((PlanNode.Project) query.plan()).expressions().get(0);
            Object text = Evaluator.constant(new Expression.Cast(value, Type.TEXT, postgres.zone()))
                    .value();
            assertThat(text != null || column.nullable())
                    .as("%s is known to be nullable", expression)
                    .isTrue();
            return column.type().plain() + " [" + (text == null ? null : new String((byte[]) text, UTF_8)) + "]";
        } catch (LockstepException refusal) {
            assertThat(refusal.code().errorClass()).as(expression).isNotEqualTo(ErrorClass.BUG);
            assertThat(query == null
                            || !isConstant(query)
                            || ((PlanNode.Project) query.plan())
                                    .expressions()
                                    .get(0)
                                    .canFail())
                    .as("%s is known to fail", expression)
                    .isTrue();
            return REFUSED + RefusalReason.of(refusal);
        }
    }
}
