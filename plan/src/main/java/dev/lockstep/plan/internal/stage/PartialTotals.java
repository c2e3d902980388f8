package dev.lockstep.plan.internal.stage;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** An ungrouped aggregate as two: totals for each bucket of its rows, and the totals of those. The result has the same bytes. */
final class PartialTotals {
    private final PlanNode.Aggregate whole;
    private final List<Integer> bucketKey;
    private final List<AggregateCall> partials = new ArrayList<>();

    private PartialTotals(PlanNode.Aggregate whole, List<Integer> bucketKey) {
        this.whole = whole;
        this.bucketKey = bucketKey;
        whole.calls().forEach(call -> partsOf(call).forEach(part -> Lists.indexIn(partials, part)));
    }

    /** Nothing if a partial result would be rounded, or if the DISTINCT calls cannot all keep equal values in one bucket. */
    static Optional<PartialTotals> of(PlanNode.Aggregate aggregate) {
        List<List<Integer>> distinct = aggregate.calls().stream()
                .filter(AggregateCall::distinct)
                .map(AggregateCall::arguments)
                .distinct()
                .toList();
        List<Type> types = aggregate.input().types();
        if (!aggregate.groupBy().isEmpty()
                || distinct.size() > 1
                || !aggregate.calls().stream().allMatch(call -> splitsExactly(call, types))) {
            return Optional.empty();
        }
        return Optional.of(
                new PartialTotals(aggregate, distinct.isEmpty() ? Lists.range(0, types.size()) : distinct.get(0)));
    }

    private static boolean splitsExactly(AggregateCall call, List<Type> types) {
        Kind result = call.type(types).kind();
        return call.function() instanceof AggregateFunction builtIn
                && switch (builtIn) {
                    case COUNT, MIN, MAX, BOOL_AND, BOOL_OR -> true;
                    case SUM, AVG -> result == Kind.BIGINT || result == Kind.NUMERIC;
                    default -> false;
                };
    }

    private static List<AggregateCall> partsOf(AggregateCall call) {
        return call.function() == AggregateFunction.AVG
                ? List.of(as(AggregateFunction.SUM, call), as(AggregateFunction.COUNT, call))
                : List.of(call);
    }

    private static AggregateCall as(AggregateFunction function, AggregateCall call) {
        return new AggregateCall(
                function, call.arguments(), call.gate(), call.distinct(), call.order(), call.collation());
    }

    /** The columns that choose a row's bucket. */
    List<Integer> bucketKey() {
        return bucketKey;
    }

    /** Over the input's rows, each followed by its bucket. */
    PlanNode perBucket(PlanNode rows) {
        return new PlanNode.Aggregate(rows, List.of(rows.width() - 1), partials);
    }

    /** Over the rows of {@link #perBucket}. */
    PlanNode combined(PlanNode buckets) {
        PlanNode totals = new PlanNode.Aggregate(buckets, List.of(), Lists.map(partials, this::combining));
        List<Expression> columns = Expressions.references(totals.types());
        return new PlanNode.Project(
                totals,
                Lists.map(
                        whole.calls(),
                        call -> result(call, Lists.map(partsOf(call), part -> columns.get(partials.indexOf(part))))));
    }

    private AggregateCall combining(AggregateCall partial) {
        int column = 1 + partials.indexOf(partial);
        boolean counts = partial.function() == AggregateFunction.COUNT;
        return new AggregateCall(
                counts ? AggregateFunction.SUM : partial.function(),
                List.of(column),
                OptionalInt.of(column),
                false,
                List.of(),
                counts ? TextOrder.CODE_POINT : partial.collation());
    }

    private Expression result(AggregateCall call, List<Expression> parts) {
        Expression total = parts.get(0);
        Type type = call.type(whole.input().types());
        return switch ((AggregateFunction) call.function()) {
            case COUNT ->
                new Expression.Coalesce(
                        List.of(new Expression.Cast(total, type), Expression.Literal.of(0L, type)), type);
            case AVG -> Functions.call("/", total, parts.get(1));
            default -> total.type().kind() == type.kind() ? total : new Expression.Cast(total, type);
        };
    }
}
