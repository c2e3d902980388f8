package dev.lockstep.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class RefusalsTest {
    private static final String FAULT = "▸";

    @TestFactory
    Stream<DynamicTest> refusals() {
        return Scripts.lines("refusals.txt")
                .map(line -> dynamicTest(line, () -> {
                    String[] parts = line.split(" => (?=[A-Z]+_)", 2);
                    String[] expected = parts[1].split(" ", 2);
                    boolean query = !parts[0].matches("▸?(CREATE|ALTER|DROP|INSERT) .*");
                    String statement = (query ? "CREATE MATERIALIZED VIEW v AS " : "") + parts[0];

                    LockstepException refusal = refusalOf(Scripts.TABLES + statement.replace(FAULT, ""));

                    assertThat(refusal).as(line).isNotNull();
                    assertThat(refusal.code())
                            .as("%s: %s", line, refusal.getMessage())
                            .isEqualTo(ErrorCode.valueOf(expected[0]));
                    assertThat(refusal.plainMessage()).as(line).contains(expected[1]);
                    assertThat(refusal.facts())
                            .as(line)
                            .containsEntry(Fact.FILE, "flow.sql")
                            .containsEntry(
                                    Fact.LINE,
                                    Long.toString(Scripts.TABLES.lines().count() + 1))
                            .containsEntry(
                                    Fact.POSITION,
                                    Integer.toString(statement.codePointCount(0, statement.indexOf(FAULT)) + 1));
                }));
    }

    @TestFactory
    Stream<DynamicTest> queriesThatWouldExhaustTheStackOrTheHeap() {
        String doubling = IntStream.range(0, 40)
                .mapToObj(i -> ", w%d AS (SELECT a.x FROM w%d a, w%d b)".formatted(i + 1, i, i))
                .collect(Collectors.joining());
        return Stream.of(
                        "SELECT " + "(".repeat(5000) + "1" + ")".repeat(5000),
                        "SELECT 1" + " + 1".repeat(20_000),
                        "SELECT 1" + "::int".repeat(20_000),
                        "SELECT " + "NOT ".repeat(20_000) + "true",
                        "SELECT " + "nullif(".repeat(60) + "id" + ", 1)".repeat(60) + " FROM orders",
                        "SELECT 1 FROM orders" + " CROSS JOIN orders".repeat(5000),
                        "SELECT 1" + " UNION ALL SELECT 1".repeat(12_000),
                        "SELECT rank() OVER w FROM orders WINDOW w AS (ORDER BY (".repeat(20) + "SELECT 1"
                                + "))".repeat(20),
                        "SELECT 1 WINDOW w0 AS ()" + repeated(5000, ", w# AS (w0)"),
                        "WITH w0 AS (SELECT 1 x)" + doubling + " SELECT x FROM w40")
                .map(query -> dynamicTest(query.substring(0, 40), () -> {
                    LockstepException refusal = refusalOf(Scripts.TABLES + "CREATE MATERIALIZED VIEW v AS " + query);
                    assertThat(refusal.code()).isEqualTo(ErrorCode.SQL_UNSUPPORTED);
                    assertThat(refusal.facts()).containsKeys(Fact.LIMIT, Fact.POSITION, Fact.VIEW);
                }));
    }

    @TestFactory
    Stream<DynamicTest> largeQueriesWithinTheLimitsArePlanned() {
        String joins = IntStream.range(1, 100)
                .mapToObj(i -> " LEFT JOIN customers c%d ON c%d.id = c%d.id".formatted(i, i, i - 1))
                .collect(Collectors.joining());
        String list = IntStream.range(0, 10_000).mapToObj(Integer::toString).collect(Collectors.joining(", "));
        return Stream.of(
                        "SELECT c0.id FROM customers c0" + joins,
                        "SELECT c0.id FROM customers c0" + joins.replace("LEFT ", ""),
                        "SELECT id FROM customers WHERE id IN (" + list + ")",
                        "SELECT c.id FROM customers c"
                                + repeated(
                                        25,
                                        " LEFT JOIN LATERAL (SELECT sum(total * #) FROM orders WHERE customer_id = c.id) s# ON true"),
                        "SELECT c.id FROM customers c"
                                + repeated(
                                        25,
                                        ", LATERAL (SELECT total * # FROM orders WHERE customer_id < c.id LIMIT 1) s#"),
                        "SELECT id"
                                + repeated(
                                        60,
                                        ", (SELECT max(total) FROM orders WHERE customer_id = c.id AND id > #) AS s#")
                                + " FROM customers c",
                        "SELECT id, CASE"
                                + repeated(
                                        15,
                                        " WHEN EXISTS (SELECT FROM items WHERE qty = c.id AND line = #) THEN (SELECT max(id / c.id + #) FROM orders)")
                                + " END FROM customers c",
                        "SELECT id FROM customers WHERE id = 0" + " OR id = 1".repeat(3000),
                        "SELECT id FROM customers WHERE id" + " + 1".repeat(190) + " > 0",
                        "SELECT id FROM customers WHERE " + "CASE WHEN ".repeat(95) + "id > 0"
                                + " THEN true END".repeat(95),
                        "SELECT id, x FROM " + "(SELECT id, x + x AS x FROM ".repeat(95)
                                + "(SELECT id, id x FROM customers) s" + ") s".repeat(95))
                .map(query -> dynamicTest(
                        query.substring(0, 50),
                        () -> assertThat(Scripts.plan(query).explain()).contains("key: id\n")));
    }

    /** Copies of a text, each with its number in place of #. */
    private static String repeated(int count, String text) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(i -> text.replace("#", Integer.toString(i)))
                .collect(Collectors.joining());
    }

    private static LockstepException refusalOf(String text) {
        try {
            Flow flow = Flow.parse(text, "flow.sql");
            flow.views().forEach(view -> view.plan(Scripts.catalogOf(flow.tables())));
            return null;
        } catch (LockstepException e) {
            return e;
        }
    }
}
