package dev.lockstep.sql.internal.binder.planning;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.correlation.Parameters;
import java.util.List;
import java.util.Optional;

/** Finds the comparisons of a row's value with one that all rows share and that moves: the time, or an uncorrelated subquery. */
final class ThresholdFilters {
    private ThresholdFilters() {}

    /** Filters the rows by a conjunct, if it is such a comparison. */
    static boolean apply(Expression conjunct, ClausePlan clausePlan) {
        Optional<Comparison> comparison =
                Expressions.comparisonOf(conjunct).filter(found -> found != Comparison.NOT_EQUAL);
        if (comparison.isEmpty()) {
            return false;
        }
        List<Expression> sides = conjunct.operands();
        boolean boundIsFirst = isShared(sides.get(0), clausePlan);
        if (boundIsFirst == isShared(sides.get(1), clausePlan)) {
            return false;
        }
        Expression bound = sides.get(boundIsFirst ? 0 : 1);
        if (Expressions.isConstant(bound)) {
            return false;
        }
        ClausePlan source =
                new ClausePlan(PlanNode.Values.SINGLE_ROW, clausePlan.placeholders(), clausePlan.location());
        Expression value = source.place(List.of(bound)).get(0);
        int column =
                clausePlan.columnsFor(List.of(sides.get(boundIsFirst ? 1 : 0))).get(0);
        clausePlan.extend(new PassThrough.Threshold(
                clausePlan.plan(),
                column,
                boundIsFirst ? comparison.get().mirrored() : comparison.get(),
                source.plan(),
                value));
        return true;
    }

    private static boolean isShared(Expression term, ClausePlan clausePlan) {
        return !Expressions.contains(term, part -> {
            Placeholder meaning = clausePlan.placeholders().meaningOf(part);
            boolean moves = meaning instanceof Placeholder.Now
                    || (meaning instanceof Placeholder.Lookup lookup
                            && Parameters.in(lookup.subquery()).isEmpty());
            return clausePlan.knows(part)
                    || part instanceof Expression.ColumnRef
                    || (part instanceof Expression.Parameter && !moves);
        });
    }
}
