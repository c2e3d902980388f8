package dev.lockstep.sql.internal.correlation;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Joins each row of a plan to what a subquery gives for it.
 *
 * @param callers the outer rows that need the subquery, or more, with at least the columns that the arguments read
 * @param arguments what each of the subquery's parameters is in an outer row
 */
public record Apply(PlanNode outer, PlanNode callers, Map<Expression.Parameter, Expression> arguments) {
    /** A plan with the outer columns first, and a value over it. */
    public record Valued(PlanNode plan, Expression value) {}

    /** The outer columns, then the subquery's, as a join of this kind gives them under a condition over both. */
    public PlanNode lateral(JoinKind kind, PlanNode subquery, List<Expression> conjuncts) {
        OuterValues values = new OuterValues(arguments, subquery);
        if (values.isEmpty()) {
            return join(kind, outer, subquery, conjuncts);
        }
        int outerWidth = outer.width();
        int width = subquery.width();
        List<Expression> outerValues = values.inOuterRow();
        if (kind == JoinKind.INNER && takesRowsSingly(subquery, values)) {
            // Such a subquery does not mind a domain with repeats, so the outer rows themselves can go through it.
            PlanNode rows =
                    new PlanNode.Project(outer, Lists.concat(outerValues, Expressions.references(outer.types())));
            PlanNode both = new Decorrelation(values, rows, false).carry(subquery);
            PlanNode ordered = pick(
                    both, Lists.concat(Lists.range(width + outerValues.size(), both.width()), Lists.range(0, width)));
            return filter(ordered, conjuncts);
        }
        PlanNode domain = new PlanNode.Aggregate(
                new PlanNode.Project(DomainTrimming.exactly(callers, outerValues), outerValues),
                Lists.range(0, outerValues.size()),
                List.of());
        Decorrelation decorrelation = new Decorrelation(values, domain, !values.canMakeFail(subquery));
        List<Expression> on = Lists.concat(same(outerValues, decorrelation.carriedAt(outerWidth + width)), conjuncts);
        return pick(join(kind, outer, decorrelation.carry(subquery), on), Lists.range(0, outerWidth + width));
    }

    private static boolean takesRowsSingly(PlanNode plan, OuterValues values) {
        return !values.areReadBy(plan)
                || ((plan instanceof PlanNode.Project
                                || plan instanceof PlanNode.Filter
                                || plan instanceof PassThrough.Unnest)
                        && takesRowsSingly(plan.inputs().get(0), values));
    }

    /** Whether computing a subquery for a row that does not need it could raise an error. */
    public static boolean canFail(Map<Expression.Parameter, Expression> arguments, PlanNode subquery) {
        return new OuterValues(arguments, subquery).canMakeFail(subquery);
    }

    /** The value of a subquery of one column and at most one row, which is null where it has none. */
    public Valued value(PlanNode subquery) {
        int offset = outer.width();
        if (!(subquery instanceof PlanNode.Project project
                && project.input() instanceof PlanNode.Aggregate aggregate
                && aggregate.groupBy().isEmpty())) {
            return new Valued(
                    lateral(JoinKind.LEFT, subquery, List.of()),
                    new Expression.ColumnRef(offset, subquery.types().get(0)));
        }
        // What follows the aggregate is computed in the outer row, and so only where that needs it.
        Expression result = project.expressions().get(0);
        if (new OuterValues(arguments, aggregate).isEmpty()) {
            return new Valued(
                    cross(outer, aggregate), Parameters.replace(Expressions.shift(result, offset), arguments));
        }
        return new Valued(
                lateral(JoinKind.LEFT, ifAnyRows(aggregate), List.of()),
                Parameters.replace(Expressions.substitute(result, resultsOrEmpty(aggregate, offset + 1)), arguments));
    }

    /** A constant, then the results of an aggregate without groups, unless it has no input. */
    private static PlanNode ifAnyRows(PlanNode.Aggregate aggregate) {
        PlanNode input = aggregate.input();
        PlanNode marked =
                new PlanNode.Project(input, Lists.plus(Expressions.references(input.types()), Expressions.TRUE));
        return new PlanNode.Aggregate(marked, List.of(input.width()), aggregate.calls());
    }

    /** The results of an aggregate without groups, from columns that an outer join has padded where it had no input. */
    static List<Expression> resultsOrEmpty(PlanNode.Aggregate aggregate, int offset) {
        List<Type> types = aggregate.types();
        return Lists.map(Lists.range(0, types.size()), call -> {
            Expression result = new Expression.ColumnRef(offset + call, types.get(call));
            return aggregate.calls().get(call).function() == AggregateFunction.COUNT
                    ? new Expression.Coalesce(List.of(result, Expression.Literal.of(0L, Type.BIGINT)), Type.BIGINT)
                    : result;
        });
    }

    /** A join as the rewrites take it: without keys, and if it is inner, with its condition in a filter. */
    public static PlanNode join(JoinKind kind, PlanNode left, PlanNode right, List<Expression> conjuncts) {
        return kind == JoinKind.INNER
                ? filter(cross(left, right), conjuncts)
                : new PlanNode.Join(kind, left, right, List.of(), Expressions.allOf(conjuncts));
    }

    public static PlanNode filter(PlanNode plan, List<Expression> conjuncts) {
        return Expressions.allOf(conjuncts)
                .<PlanNode>map(condition -> new PlanNode.Filter(plan, condition))
                .orElse(plan);
    }

    public static PlanNode cross(PlanNode left, PlanNode right) {
        return left.equals(PlanNode.Values.SINGLE_ROW)
                ? right
                : new PlanNode.Join(JoinKind.INNER, left, right, List.of(), Optional.empty());
    }

    public static List<Expression> same(List<Expression> some, List<Expression> others) {
        return Lists.map(Lists.range(0, some.size()), i -> new Expression.Same(some.get(i), others.get(i)));
    }

    public static PlanNode pick(PlanNode plan, List<Integer> columns) {
        return new PlanNode.Project(plan, Lists.pick(Expressions.references(plan.types()), columns));
    }
}
