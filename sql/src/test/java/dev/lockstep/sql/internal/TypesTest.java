package dev.lockstep.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Type;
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
import org.junit.jupiter.api.TestFactory;

/**
 * Holds expressions on documents, arrays and their like to PostgreSQL's type and value, or to its refusal. In a script,
 * {@code $name = a ; b} defines samples. Each other line is tried with every sample in each place that names them.
 */
class TypesTest {
    private static final Pattern DEFINITION = Pattern.compile("\\$([a-z]+) = (.* ; .*)");
    private static final Pattern PLACE = Pattern.compile("\\$([a-z]+)");
    private static final String REFUSED = "refused";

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
    Stream<DynamicTest> expressions() {
        Map<String, List<String>> samples = new HashMap<>();
        List<DynamicTest> tests = new ArrayList<>();
        Stream.of("json", "arrays", "scalars")
                .flatMap(script -> Scripts.lines("types/" + script + ".txt"))
                .forEach(line -> {
                    Matcher definition = DEFINITION.matcher(line);
                    if (definition.matches()) {
                        samples.put(
                                definition.group(1), List.of(definition.group(2).split(" ; ")));
                    } else {
                        List<String> expressions = expand(line, samples).toList();
                        tests.add(dynamicTest(
                                line,
                                () -> assertThat(expressions.stream().flatMap(TypesTest::difference))
                                        .isEmpty()));
                    }
                });
        return tests.stream();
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
            return REFUSED;
        }
    }

    private static String ours(String expression) {
        try {
            Type type = Scripts.plan("SELECT " + expression + " AS v")
                    .schema()
                    .types()
                    .get(0);
            return type.plain() + " "
                    + postgres.answer(Scripts.plan("SELECT (" + expression + ")::text"))
                            .rows()
                            .get(0);
        } catch (LockstepException refusal) {
            assertThat(refusal.code().errorClass()).as(expression).isNotEqualTo(ErrorClass.BUG);
            return REFUSED;
        }
    }
}
