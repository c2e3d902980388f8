package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.collation.CollationRule;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.plan.internal.WindowCall;
import dev.lockstep.sql.internal.correlation.Parameters;
import dev.lockstep.sql.internal.rewrite.PruneColumns;
import java.util.List;
import java.util.stream.Stream;

/** Finds the collations that decide a plan's rows. */
public final class UsedCollations {
    private UsedCollations() {}

    /** A sort key that only an ORDER BY without a LIMIT needs, or a column that nothing reads, does not count. */
    public static Stream<CollationRule> in(PlanNode written) {
        return all(written).findAny().isEmpty() ? Stream.empty() : all(PruneColumns.apply(written));
    }

    public static Stream<CollationRule> in(Expression expression) {
        return Stream.concat(
                expression instanceof Expression.Call call
                        ? call.function().locale().collations()
                        : Stream.empty(),
                expression.operands().stream().flatMap(UsedCollations::in));
    }

    private static Stream<CollationRule> all(PlanNode plan) {
        return Stream.of(
                        orders(plan).filter(order -> !order.isCodePoint()),
                        expressions(plan).flatMap(UsedCollations::in),
                        plan.inputs().stream().flatMap(UsedCollations::all))
                .flatMap(rules -> rules);
    }

    private static Stream<Expression> expressions(PlanNode plan) {
        return plan instanceof PassThrough.Threshold threshold
                ? Stream.of(threshold.bound())
                : Parameters.expressionsOf(plan).stream();
    }

    private static Stream<TextOrder> orders(PlanNode plan) {
        if (plan instanceof PassThrough.TopK top) {
            return orders(top.order());
        } else if (plan instanceof PassThrough.Window window) {
            return Stream.concat(
                    orders(Lists.concat(window.order(), window.ties())),
                    window.calls().stream().flatMap(UsedCollations::orders));
        }
        return plan instanceof PlanNode.Aggregate aggregate
                ? Stream.concat(
                        aggregate.collations().values().stream(),
                        aggregate.calls().stream().flatMap(UsedCollations::orders))
                : Stream.empty();
    }

    private static Stream<TextOrder> orders(WindowCall call) {
        return call instanceof AggregateCall total
                ? Stream.concat(Stream.of(total.collation()), orders(total.order()))
                : Stream.empty();
    }

    private static Stream<TextOrder> orders(List<SortKey> keys) {
        return keys.stream().map(SortKey::collation);
    }
}
