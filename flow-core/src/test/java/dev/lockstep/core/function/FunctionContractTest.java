package dev.lockstep.core.function;

import static dev.lockstep.spi.function.SqlType.BIGINT;
import static dev.lockstep.spi.function.SqlType.INTEGER;
import static dev.lockstep.spi.function.SqlType.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.function.FlowTransaction;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.spi.function.SqlType;
import dev.lockstep.spi.function.StateRows;
import dev.lockstep.spi.function.StateTable;
import dev.lockstep.spi.function.UserFunction;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What users' code is given, and what becomes of code and calls that are wrong. */
class FunctionContractTest {
    private static final String OTHER = "CREATE MATERIALIZED VIEW all_orders AS SELECT count(*) FROM orders;";
    private static final TestScalar<String> ECHO = new TestScalar<>("echo", TEXT, TEXT, value -> (String) value);

    @TempDir
    Path root;

    private static LockstepException errorOf(Runnable action) {
        return catchThrowableOfType(LockstepException.class, action::run);
    }

    private static int overflow(int depth) {
        return depth < 0 ? 0 : overflow(depth + 1) + 1;
    }

    /** Nearly all of its stack is the store's, so it would overflow there. */
    private static long overflow(StateRows rows, long depth) {
        rows.put(depth);
        return depth < 0 ? 0 : overflow(rows, depth + 1) + 1;
    }

    static Stream<Arguments> brokenOperators() {
        StateTable state = new StateTable("s", List.of(BIGINT.column("k")), List.of());
        return Stream.of(
                broken("IllegalStateException: no (FunctionContractTest.java:", transaction -> {
                    throw new IllegalStateException("no");
                }),
                broken("NoClassDefFoundError: gone", transaction -> {
                    throw new NoClassDefFoundError("gone");
                }),
                broken("StackOverflowError", transaction -> overflow(0)),
                broken(
                        "StackOverflowError (FunctionContractTest.java:",
                        transaction -> overflow(transaction.state(state), 0)),
                broken("ExceptionInInitializerError: java.lang.IllegalStateException: no file", transaction -> {
                    throw new ExceptionInInitializerError(new IllegalStateException("no file"));
                }),
                broken("failed: the disk", transaction -> {
                    throw ErrorCode.STORAGE_FAILED.error("the disk");
                }),
                broken(
                        "took back a row that its partition had not emitted",
                        transaction -> transaction.emit(-1, "never")),
                broken("2 values are given for the columns [line]", transaction -> transaction.emit(1, "a", "b")),
                broken("Instant is no value of the type text", transaction -> transaction.emit(1, Instant.EPOCH)),
                broken(
                        "is not among the operator's lookups",
                        transaction -> transaction.sourceRow(TestOperator.CUSTOMERS, 1)),
                broken(
                        "0 values are given for the columns [k]",
                        transaction -> transaction.state(state).get()),
                broken("two state tables are named s", transaction -> {
                    transaction.state(state);
                    transaction.state(new StateTable("s", List.of(), List.of()));
                }));
    }

    private static Arguments broken(String message, Consumer<FlowTransaction> fault) {
        return Arguments.of(message, fault);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("brokenOperators")
    void aBrokenOperatorFailsItsViewAlone(String message, Consumer<FlowTransaction> fault) {
        TestOperator operator = TestOperator.of(List.of(), (row, weight, transaction) -> {
            if (row.getLong("total") == 13) {
                fault.accept(transaction);
            }
        });
        try (Shop shop =
                new Shop(root, 0, OTHER + "CREATE MATERIALIZED VIEW v AS SELECT * FROM op(TABLE orders)", operator)) {
            shop.commit(changes -> changes.insert("orders", 1, 5, 12));
            shop.commit(changes -> changes.insert("orders", 2, 5, 13));
            shop.commit(changes -> changes.insert("orders", 3, 5, 14));

            assertThat(shop.engine.failures()).singleElement().satisfies(error -> {
                assertThat(error.code()).isEqualTo(ErrorCode.FUNCTION_FAILED);
                assertThat(error.plainMessage())
                        .startsWith("the Java function op (version 1) ")
                        .contains(message);
                assertThat(error.facts())
                        .containsEntry(Fact.TRANSACTION, "t2")
                        .containsEntry(Fact.EXPRESSION, "op for (customer)=(5)");
            });
            assertThat(shop.query("SELECT * FROM all_orders")).containsExactly("3");
            assertThat(errorOf(() -> shop.query("SELECT * FROM op(TABLE orders)"))
                            .code())
                    .isEqualTo(ErrorCode.FUNCTION_FAILED);
        }
    }

    @Test
    void aScalarsExceptionNamesTheRowAndARebuildMendsTheView() {
        TestScalar<Long> share = new TestScalar<>("share", BIGINT, BIGINT, value -> 12 / (Long) value);
        try (Shop shop =
                new Shop(root, 0, "CREATE MATERIALIZED VIEW v AS SELECT id, share(total) FROM orders", share)) {
            shop.commit(changes -> changes.insert("orders", 1, 5, 4).insert("orders", 2, 5, 0));
            assertThat(shop.engine.failures().get(0).facts())
                    .containsEntry(Fact.KEY, "(id)=(2)")
                    .containsEntry(Fact.TABLE, "orders");

            shop.commit(changes -> changes.update("orders", 2, 5, 6));
            shop.engine.rebuild("v");
            assertThat(shop.query("SELECT * FROM v")).containsExactly("1, 3", "2, 2");
        }
    }

    @Test
    void aChangeToAColumnThatIsNotLookedUpCallsNothing() {
        AtomicInteger calls = new AtomicInteger();
        TestOperator operator = TestOperator.of(List.of(TestOperator.CUSTOMERS), (row, weight, transaction) -> {
            calls.incrementAndGet();
            transaction.emit(
                    weight,
                    transaction
                            .sourceRow(TestOperator.CUSTOMERS, row.get("customer"))
                            .map(Row::toJson)
                            .orElse(null));
        });
        try (Shop shop = new Shop(root, 0, "CREATE MATERIALIZED VIEW v AS SELECT * FROM op(TABLE orders)", operator)) {
            shop.commit(changes ->
                    changes.insert("orders", 1, 5, 1).insert("orders", 2, 6, 1).insert("customers", 5, "a", 10));
            shop.commit(changes -> changes.update("customers", 5, "b", 10).insert("customers", 7, "c", 30));
            assertThat(calls).hasValue(2);

            shop.commit(changes -> changes.update("customers", 5, "b", 11));
            assertThat(calls).hasValue(3);
            assertThat(shop.query("SELECT line::jsonb FROM v ORDER BY 1")).containsExactly("{\"credit\": 11}", "null");
        }
    }

    @Test
    void aKeyThatItsColumnCannotHoldFindsNoRow() {
        LookupTable moods = LookupTable.of("moods");
        TestOperator operator = TestOperator.of(
                List.of(TestOperator.CUSTOMERS, moods),
                (row, weight, transaction) -> transaction.emit(
                        weight,
                        Stream.of(
                                        transaction.sourceRow(TestOperator.CUSTOMERS, 5L),
                                        transaction.sourceRow(TestOperator.CUSTOMERS, (1L << 32) + 5),
                                        transaction.sourceRow(moods, "glad"),
                                        transaction.sourceRow(moods, "livid"))
                                .map(Optional::isPresent)
                                .toList()
                                .toString()));
        String flow = """
                CREATE TYPE mood AS ENUM ('glad');
                CREATE TABLE moods (mood mood PRIMARY KEY);
                CREATE MATERIALIZED VIEW v AS SELECT * FROM op(TABLE orders)""";
        try (Shop shop = new Shop(root, 0, flow, operator)) {
            shop.commit(changes -> changes.insert("orders", 1, 5, 1)
                    .insert("customers", 5, "a", 10)
                    .insert("moods", "glad"));
            assertThat(shop.query("SELECT * FROM v")).containsExactly("[true, false, true, false]");
        }
    }

    @Test
    void stateIsInKeyOrderAndApartForEachTableAndPartition() {
        StateTable words = new StateTable("w", List.of(TEXT.column("word"), INTEGER.column("n")), List.of());
        StateTable other = new StateTable("wx", List.of(), List.of(TEXT.column("word")));
        TestOperator operator = TestOperator.of(List.of(), (row, weight, transaction) -> {
            StateRows rows = transaction.state(words);
            StringBuilder seen =
                    new StringBuilder(rows.first().isEmpty() && rows.last().isEmpty() ? "empty" : "full");
            transaction.state(other).put("other");
            Stream.of("b", null, "B", "é").forEach(word -> rows.put(word, 1));
            rows.put("b", -1);
            rows.remove("B", 1);
            for (Optional<Row> next = rows.first();
                    next.isPresent();
                    next = rows.after(next.get().key().toArray())) {
                seen.append(' ').append(next.get().key());
            }
            transaction.emit(
                    weight,
                    seen + " " + rows.last().orElseThrow().key()
                            + rows.before("c", 0).orElseThrow().key());
        });
        try (Shop shop = new Shop(root, 0, OTHER, operator)) {
            assertThat(shop.query(
                            "SELECT * FROM op(TABLE (SELECT c AS customer, 0 AS total FROM generate_series(1, 2) c))"))
                    .hasSize(2)
                    .containsOnly("empty [null, 1] [b, -1] [b, 1] [é, 1] [é, 1][b, 1]");
        }
    }

    /** An operator that keeps running totals would take quadratic time in any other order. */
    @Test
    void removalsDescendAndInsertionsAscendEvenInABackfill() {
        List<Long> seen = new CopyOnWriteArrayList<>();
        TestOperator operator =
                TestOperator.of(List.of(), (row, weight, transaction) -> seen.add(weight * row.getLong("total")));
        try (Shop shop = new Shop(root, 0, OTHER, operator)) {
            shop.commit(changes -> changes.insert("orders", 1, 5, 257)
                    .insert("orders", 2, 5, 2)
                    .insert("orders", 3, 5, 128));
            shop.engine.activate("CREATE MATERIALIZED VIEW v AS SELECT * FROM op(TABLE orders)");
            shop.commit(changes -> changes.update("orders", 1, 5, 1).update("orders", 3, 5, 300));
        }

        assertThat(seen).containsExactly(2L, 128L, 257L, -257L, -128L, 1L, 300L);
    }

    /** It takes several batches, and more than the least memory. */
    @Test
    void aLargePartitionIsComputedAnewWhenItsLookupChanges() {
        TestOperator operator = TestOperator.of(
                List.of(TestOperator.CUSTOMERS),
                (row, weight, transaction) -> transaction.emit(
                        weight,
                        Long.toString(row.getLong("total")
                                * transaction
                                        .sourceRow(TestOperator.CUSTOMERS, 1)
                                        .orElseThrow()
                                        .getLong("credit"))));
        try (FlowEngine engine =
                FlowEngine.at(root).memory(1 << 20).functions(operator).open()) {
            engine.activate(Shop.TABLES
                    + "CREATE MATERIALIZED VIEW v AS SELECT count(*), sum(line::bigint) FROM op(TABLE orders)");
            try (Transaction changes = engine.manualSource().begin()) {
                IntStream.rangeClosed(1, 4_000).forEach(id -> changes.insert("orders", id, 1, id));
                changes.insert("customers", 1, "a", 1).commit("many");
            }
            try (Transaction changes = engine.manualSource().begin()) {
                changes.update("customers", 1, "a", 2).delete("orders", 4_000).commit("double");
            }

            Row totals = engine.lookup("v").orElseThrow();
            assertThat(List.of(totals.getLong("count"), totals.getLong("sum"))).containsExactly(3_999L, 3_999L * 4_000);
            assertThat(engine.verify()).isEmpty();
        }
    }

    static Stream<Arguments> values() {
        return Stream.of(
                Arguments.of(SqlType.BOOLEAN, "true", true),
                Arguments.of(SqlType.SMALLINT, "-3", (short) -3),
                Arguments.of(INTEGER, "7", 7),
                Arguments.of(BIGINT, "-9223372036854775808", Long.MIN_VALUE),
                Arguments.of(SqlType.NUMERIC, "2.50", new BigDecimal("2.50")),
                Arguments.of(SqlType.REAL, "0.1", 0.1f),
                Arguments.of(SqlType.DOUBLE, "NaN", Double.NaN),
                Arguments.of(TEXT, "é", "é"),
                Arguments.of(SqlType.UUID, "00000000-0000-0001-0000-000000000002", new UUID(1, 2)),
                Arguments.of(SqlType.BYTEA, "\\x00ff", new byte[] {0, -1}),
                Arguments.of(SqlType.DATE, "2024-02-29", LocalDate.of(2024, 2, 29)),
                Arguments.of(SqlType.TIME, "09:30", LocalTime.of(9, 30)),
                Arguments.of(SqlType.TIMESTAMP, "infinity", LocalDateTime.MAX),
                Arguments.of(SqlType.TIMESTAMPTZ, "1970-01-01 02:00+02", Instant.EPOCH),
                Arguments.of(SqlType.INTERVAL, "1 day 2 hours", "1 day 02:00:00"),
                Arguments.of(SqlType.JSONB, "{\"a\":1}", "{\"a\": 1}"),
                Arguments.of(INTEGER.array(), "{1,NULL}", Arrays.asList(1, null)));
    }

    @SuppressWarnings("unchecked") // The argument has the result's type.
    private static <T> TestScalar<T> identity(String name, SqlType<T> type, Object expected) {
        return new TestScalar<>(name, type, type, value -> {
            assertThat(value).isEqualTo(expected);
            return (T) value;
        });
    }

    @Test
    void eachTypeArrivesInItsClassAndComesBackTheSame() {
        List<Object[]> cases = values().map(Arguments::get).toList();
        UserFunction[] functions = IntStream.range(0, cases.size())
                .mapToObj(i -> identity("same" + i, (SqlType<?>) cases.get(i)[0], cases.get(i)[2]))
                .toArray(UserFunction[]::new);
        try (Shop shop = new Shop(root, 0, OTHER, functions)) {
            for (int i = 0; i < cases.size(); i++) {
                String value = "'" + cases.get(i)[1] + "'::" + cases.get(i)[0];
                assertThat(shop.query("SELECT same%d(%s)::text = %2$s::text".formatted(i, value)))
                        .as(value)
                        .containsExactly("true");
            }
        }
    }

    @Test
    void wrongCallsAreRefusedWithTheirCause() {
        List<UserFunction> functions = new ArrayList<>(List.of(ECHO, TestOperator.headroom(1)));
        Map.of(
                        "of_keyless",
                        LookupTable.of("keyless", "n"),
                        "of_view",
                        LookupTable.of("all_orders"),
                        "of_column",
                        LookupTable.of("customers", "credt"),
                        "of_nothing",
                        LookupTable.of("nothing"),
                        "of_text",
                        LookupTable.of("customers; DROP TABLE orders"))
                .forEach((name, table) -> functions.add(new TestOperator(
                        name, "1", List.of(table), List.of(TEXT.column("line")), (row, weight, transaction) -> {})));
        String cases = """
                SELECT echo(total) FROM orders | no function fits echo(integer); there is echo(text)
                SELECT echo('a', 'b') | no function fits echo(unknown, unknown)
                SELECT echo(DISTINCT name) FROM customers | echo is no aggregate
                SELECT echo(name) OVER () FROM customers | neither a window function nor an aggregate
                SELECT * FROM orders LIMIT echo('1')::int | that is not a constant
                SELECT headroom(id) FROM orders | call it in FROM, as headroom(TABLE t)
                SELECT * FROM headrom(TABLE orders) | no Java operator is registered as "headrom"; did you mean "headroom"?
                SELECT * FROM headroom(TABLE customers) | reads the column "customer", and its input has none of that name
                SELECT * FROM headroom(TABLE (SELECT customer, 0.5 AS total FROM orders)) | reads the column "total" as bigint, and it is numeric
                SELECT (WITH w AS (SELECT c.id AS customer, 1 AS total) SELECT count(*) FROM headroom(TABLE w)) FROM customers c | a query around it
                WITH RECURSIVE r(customer, total) AS (SELECT 1, 1::bigint UNION SELECT * FROM headroom(TABLE r)) SELECT * FROM r | reads a recursion
                SELECT * FROM of_keyless(TABLE orders) | without a primary key
                SELECT * FROM of_view(TABLE orders) | looks up only tables
                SELECT * FROM of_column(TABLE orders) | which customers lacks; did you mean "credit"?
                SELECT * FROM of_nothing(TABLE orders) | no table or view is named "nothing"
                SELECT * FROM of_text(TABLE orders) | which is not the name of a table
                """;
        try (Shop shop =
                new Shop(root, 0, "CREATE TABLE keyless (n int);" + OTHER, functions.toArray(UserFunction[]::new))) {
            cases.lines().map(line -> line.split(" \\| ", -1)).forEach(line -> {
                LockstepException error =
                        errorOf(() -> shop.engine.activate("CREATE MATERIALIZED VIEW v AS " + line[0]));
                assertThat(error).as(line[0]).hasMessageContaining(line[1]);
                assertThat(error.code().errorClass()).as(line[0]).isEqualTo(ErrorClass.REFUSED);
            });
        }
    }

    @Test
    void badDeclarationsAreRefusedAtTheStart() {
        TestOperator good = TestOperator.headroom(1);
        Map<String, List<UserFunction>> cases = Map.of(
                "two Java functions are named echo", List.of(ECHO, ECHO),
                "cannot be named upper", List.of(new TestScalar<>("upper", TEXT, TEXT, ECHO.body())),
                "cannot be named sum", List.of(new TestScalar<>("sum", TEXT, TEXT, ECHO.body())),
                "cannot be named random", List.of(new TestScalar<>("random", TEXT, TEXT, ECHO.body())),
                "its name must be", List.of(new TestScalar<>("Echo", TEXT, TEXT, ECHO.body())),
                "its version is empty", List.of(new TestOperator("op", " ", List.of(), good.output(), good.body())),
                "it gives no column", List.of(new TestOperator("op", "1", List.of(), List.of(), good.body())),
                "two columns have the same name",
                        List.of(new TestOperator(
                                "op", "1", List.of(), List.of(TEXT.column("a"), TEXT.column("a")), good.body())),
                "TestOperator cannot be registered",
                        List.of(new TestOperator("op", null, List.of(), good.output(), good.body())));

        cases.forEach((message, functions) -> {
            LockstepException error = errorOf(() -> FlowEngine.inMemory()
                    .functions(functions.toArray(UserFunction[]::new))
                    .open()
                    .close());
            assertThat(error).as(message).hasMessageContaining(message);
            assertThat(error.code()).isEqualTo(ErrorCode.BAD_ARGUMENT);
        });
    }
}
