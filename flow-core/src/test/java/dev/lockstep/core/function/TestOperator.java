package dev.lockstep.core.function;

import static dev.lockstep.spi.function.SqlType.BIGINT;
import static dev.lockstep.spi.function.SqlType.INTEGER;
import static dev.lockstep.spi.function.SqlType.TEXT;

import dev.lockstep.format.Row;
import dev.lockstep.spi.function.FlowTransaction;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.StateTable;
import dev.lockstep.spi.function.StatefulOperator;
import java.util.List;
import java.util.Optional;

/** An operator whose parts a test chooses. It takes orders, by customer. */
record TestOperator(String name, String version, List<LookupTable> lookups, List<SqlColumn> output, Body body)
        implements StatefulOperator {
    static final LookupTable CUSTOMERS = LookupTable.of("customers", "credit");

    private static final StateTable OWED = new StateTable("owed", List.of(), List.of(BIGINT.column("sum")));

    interface Body {
        void apply(Row row, long weight, FlowTransaction transaction);
    }

    static TestOperator of(List<LookupTable> lookups, Body body) {
        return new TestOperator("op", "1", lookups, List.of(TEXT.column("line")), body);
    }

    /** {@code headroom} gives each customer's credit times the version's number, less the sum of the orders. */
    static TestOperator headroom(int version) {
        return new TestOperator(
                "headroom",
                Integer.toString(version),
                List.of(CUSTOMERS),
                List.of(INTEGER.column("customer"), BIGINT.column("room")),
                (order, weight, transaction) -> {
                    Object customer = order.get("customer");
                    long credit = version
                            * transaction
                                    .sourceRow(CUSTOMERS, customer)
                                    .map(row -> row.getLong("credit"))
                                    .orElse(0L);
                    Optional<Long> before = transaction.state(OWED).get().map(row -> row.getLong("sum"));
                    long after = before.orElse(0L) + weight * order.getLong("total");
                    transaction.state(OWED).put(after);
                    before.ifPresent(owed -> transaction.emit(-1, customer, credit - owed));
                    transaction.emit(1, customer, credit - after);
                });
    }

    @Override
    public List<SqlColumn> input() {
        return List.of(INTEGER.column("customer"), BIGINT.column("total"));
    }

    @Override
    public List<String> partitionBy() {
        return List.of("customer");
    }

    @Override
    public void apply(Row row, long weight, FlowTransaction transaction) {
        body.apply(row, weight, transaction);
    }
}
