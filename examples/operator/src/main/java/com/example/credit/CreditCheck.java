package com.example.credit;

import static dev.lockstep.spi.function.SqlType.BIGINT;
import static dev.lockstep.spi.function.SqlType.BOOLEAN;
import static dev.lockstep.spi.function.SqlType.NUMERIC;
import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Row;
import dev.lockstep.spi.function.FlowTransaction;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.StateRows;
import dev.lockstep.spi.function.StateTable;
import dev.lockstep.spi.function.StatefulOperator;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/**
 * Goes through each customer's orders by id, and accepts an order if it fits in what is left of the credit limit. An order
 * that is not accepted uses no credit, so a later and smaller one may still fit. No window function can say that. The input must have each id once.
 */
public final class CreditCheck implements StatefulOperator {
    private static final LookupTable CUSTOMERS = LookupTable.of("customers", "credit_limit");

    /** Each order with its decision, and the credit that is used up to and including it. */
    private static final StateTable ORDERS = new StateTable(
            "orders",
            List.of(BIGINT.column("id")),
            List.of(NUMERIC.column("total"), BOOLEAN.column("accepted"), NUMERIC.column("used")));

    private record Decision(long id, BigDecimal total, boolean accepted, BigDecimal used) {}

    @Override
    public String name() {
        return "credit_check";
    }

    @Override
    public String version() {
        return "1";
    }

    @Override
    public List<SqlColumn> input() {
        return List.of(BIGINT.column("id"), BIGINT.column("customer_id"), NUMERIC.column("total"));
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
        return List.of(BIGINT.column("id"), BOOLEAN.column("accepted"));
    }

    @Override
    public void apply(Row order, long weight, FlowTransaction transaction) {
        long id = order.getLong("id");
        StateRows orders = transaction.state(ORDERS);
        // This is the limit as of the order's own transaction. When it changes, the engine starts the customer anew.
        BigDecimal limit = transaction
                .sourceRow(CUSTOMERS, order.get("customer_id"))
                .map(customer -> customer.getBigDecimal("credit_limit"))
                .orElse(BigDecimal.ZERO);

        BigDecimal used = orders.before(id)
                .map(previous -> previous.getBigDecimal("used"))
                .orElse(BigDecimal.ZERO);
        if (weight > 0) {
            used = decide(
                    id,
                    requireNonNull(order.getBigDecimal("total"), "an order has no total"),
                    used,
                    limit,
                    transaction);
        } else {
            transaction.emit(-1, id, orders.get(id).orElseThrow().getBoolean("accepted"));
            orders.remove(id);
        }

        // Later orders may now be decided otherwise. Once one leaves the same credit used as before, the rest stand.
        Optional<Row> next = orders.after(id);
        while (next.isPresent()) {
            Decision later = next.get().as(Decision.class);
            transaction.emit(-1, later.id(), later.accepted());
            used = decide(later.id(), later.total(), used, limit, transaction);
            next = used.compareTo(later.used()) == 0 ? Optional.empty() : orders.after(later.id());
        }
    }

    /** Stores and emits the decision on one order, and gives the credit that is used after it. */
    private static BigDecimal decide(
            long id, BigDecimal total, BigDecimal usedBefore, BigDecimal limit, FlowTransaction transaction) {
        boolean accepted = usedBefore.add(total).compareTo(limit) <= 0;
        BigDecimal used = accepted ? usedBefore.add(total) : usedBefore;
        transaction.state(ORDERS).put(id, total, accepted, used);
        transaction.emit(1, id, accepted);
        return used;
    }
}
