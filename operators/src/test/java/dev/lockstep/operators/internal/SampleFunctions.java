package dev.lockstep.operators.internal;

import static dev.lockstep.spi.function.SqlType.BIGINT;
import static dev.lockstep.spi.function.SqlType.NUMERIC;
import static dev.lockstep.spi.function.SqlType.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.Row;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.spi.function.FlowTransaction;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.spi.function.RetractingAggregate;
import dev.lockstep.spi.function.ScalarFunction;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import dev.lockstep.spi.function.StateRows;
import dev.lockstep.spi.function.StateTable;
import dev.lockstep.spi.function.StatefulOperator;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;

/** Users' functions for tests, each with a twin in PostgreSQL. */
final class SampleFunctions {
    /** The twins of the scalar functions and aggregates. Those of the operators are queries. */
    static final String TWINS = """
            CREATE FUNCTION tag(t text, n numeric) RETURNS text STRICT LANGUAGE sql AS $$ SELECT nullif(t, '') || '#' || n $$;
            CREATE FUNCTION or_zero(n bigint) RETURNS bigint LANGUAGE sql AS $$ SELECT coalesce(n, 0) $$;
            CREATE FUNCTION twelfths(n bigint) RETURNS bigint STRICT LANGUAGE sql AS $$ SELECT 12 / n $$;
            CREATE FUNCTION weigh(sum numeric, value numeric, weight bigint) RETURNS numeric LANGUAGE sql AS
              $$ SELECT CASE WHEN value * weight IS NULL THEN sum ELSE coalesce(sum, 0) + round(value * weight, 2) END $$;
            CREATE AGGREGATE weighted_sum(numeric, bigint) (sfunc = weigh, stype = numeric);
            CREATE FUNCTION add_share(sum bigint, n bigint) RETURNS bigint LANGUAGE sql AS
              $$ SELECT CASE WHEN n IS NULL THEN sum ELSE coalesce(sum, 0) + 12 / n END $$;
            CREATE AGGREGATE sum_of_twelfths(bigint) (sfunc = add_share, stype = bigint);
            """;

    static final FunctionRegistry ALL = FunctionRegistry.of(List.of(
            new Scalar<>(
                    "tag",
                    List.of(TEXT.column("t"), NUMERIC.column("n")),
                    TEXT,
                    false,
                    row -> row.getString("t").isEmpty()
                            ? null
                            : row.getString("t") + "#" + row.getBigDecimal("n").toPlainString()),
            new Scalar<>(
                    "or_zero",
                    List.of(BIGINT.column("n")),
                    BIGINT,
                    true,
                    row -> row.isNull("n") ? 0L : row.getLong("n")),
            new Scalar<>("twelfths", List.of(BIGINT.column("n")), BIGINT, false, row -> twelfths(row.getLong("n"))),
            new Sum<>(
                    "weighted_sum",
                    List.of(NUMERIC.column("value"), BIGINT.column("weight")),
                    NUMERIC,
                    row -> row.getBigDecimal("value").movePointRight(2).longValueExact() * row.getLong("weight"),
                    cents -> BigDecimal.valueOf(cents, 2)),
            new Sum<>(
                    "sum_of_twelfths",
                    List.of(BIGINT.column("n")),
                    BIGINT,
                    row -> twelfths(row.getLong("n")),
                    sum -> sum),
            new Gaps(),
            new Shares()));

    private SampleFunctions() {}

    /** Its message differs at each call, as that of an exception from hot code can. */
    private static long twelfths(long n) {
        if (n == 0) {
            throw new ArithmeticException("zero at " + System.nanoTime());
        }
        return 12 / n;
    }

    record Scalar<R>(
            String name, List<SqlColumn> parameters, SqlType<R> result, boolean takesNulls, Function<Row, R> body)
            implements ScalarFunction<R> {
        @Override
        public String version() {
            return "1";
        }

        @Override
        public R apply(Row arguments) {
            return body.apply(arguments);
        }
    }

    /** It spoils its total before it computes a term, so an exception leaves it damaged. */
    record Sum<R>(
            String name,
            List<SqlColumn> parameters,
            SqlType<R> result,
            ToLongFunction<Row> term,
            LongFunction<R> finish)
            implements RetractingAggregate<R> {
        @Override
        public String version() {
            return "1";
        }

        @Override
        public Accumulator<R> newAccumulator() {
            return new Accumulator<>() {
                private long sum;

                @Override
                public void add(Row arguments, long weight) {
                    long before = sum;
                    sum = 999;
                    sum = before + weight * term.applyAsLong(arguments);
                }

                @Override
                public R result() {
                    return finish.apply(sum);
                }

                @Override
                public void write(DataOutput out) throws IOException {
                    out.writeLong(sum);
                }

                @Override
                public void read(DataInput in) throws IOException {
                    sum = in.readLong();
                }
            };
        }
    }

    /** Each order with the customer's previous and the customer's region. It keeps the ids in order. */
    static final class Gaps implements StatefulOperator {
        static final String TWIN = """
                (SELECT o.id::bigint, lag(o.id::bigint) OVER (PARTITION BY o.customer_id ORDER BY o.id) AS previous, c.region
                 FROM %s o LEFT JOIN customers c ON c.id = o.customer_id)""";

        private static final LookupTable CUSTOMERS = LookupTable.of("customers", "region");
        private static final StateTable IDS = new StateTable("ids", List.of(BIGINT.column("id")), List.of());

        @Override
        public String name() {
            return "gaps";
        }

        @Override
        public String version() {
            return "1";
        }

        @Override
        public List<SqlColumn> input() {
            return List.of(BIGINT.column("id"), BIGINT.column("customer_id"));
        }

        @Override
        public List<String> partitionBy() {
            return List.of("customer_id");
        }

        @Override
        public List<LookupTable> lookups() {
            return List.of(CUSTOMERS);
        }

        @Override
        public List<SqlColumn> output() {
            return List.of(BIGINT.column("id"), BIGINT.column("previous"), TEXT.column("region"));
        }

        @Override
        public void apply(Row row, long weight, FlowTransaction transaction) {
            long id = row.getLong("id");
            StateRows ids = transaction.state(IDS);
            assertThat(ids.get(id).isPresent())
                    .as("a row is removed only after it was inserted")
                    .isEqualTo(weight < 0);
            Object region = transaction
                    .sourceRow(CUSTOMERS, row.get("customer_id"))
                    .map(found -> found.get("region"))
                    .orElse(null);
            Object previous = ids.before(id).map(found -> found.get("id")).orElse(null);
            transaction.emit(weight, id, previous, region);
            ids.after(id).ifPresent(next -> {
                transaction.emit(-weight, next.get("id"), previous, region);
                transaction.emit(weight, next.get("id"), id, region);
            });
            if (weight > 0) {
                ids.put(id);
            } else {
                ids.remove(id);
            }
        }
    }

    /** One partition, a key of two columns, and a lookup that depends on another. It throws for a quantity of 0. */
    static final class Shares implements StatefulOperator {
        static final String TWIN = """
                (SELECT v.n, 12 / i.qty::bigint AS share, c.name::text
                 FROM %s v JOIN items i ON (i.order_id, i.line) = (v.n, 1) LEFT JOIN customers c ON c.id = i.qty)""";

        private static final LookupTable ITEMS = LookupTable.of("public.items", "qty");
        private static final LookupTable CUSTOMERS = LookupTable.of("Customers", "name");

        @Override
        public String name() {
            return "shares";
        }

        @Override
        public String version() {
            return "1";
        }

        @Override
        public List<SqlColumn> input() {
            return List.of(BIGINT.column("n"));
        }

        @Override
        public List<String> partitionBy() {
            return List.of();
        }

        @Override
        public List<LookupTable> lookups() {
            return List.of(ITEMS, CUSTOMERS);
        }

        @Override
        public List<SqlColumn> output() {
            return List.of(BIGINT.column("n"), BIGINT.column("share"), TEXT.column("name"));
        }

        @Override
        public void apply(Row row, long weight, FlowTransaction transaction) {
            transaction
                    .sourceRow(ITEMS, row.get("n"), 1)
                    .ifPresent(item -> transaction.emit(
                            weight,
                            row.get("n"),
                            twelfths(item.getLong("qty")),
                            transaction
                                    .sourceRow(CUSTOMERS, item.get("qty"))
                                    .map(customer -> customer.get("name"))
                                    .orElse(null)));
        }
    }
}
