package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.correlation.Apply;
import java.util.List;
import java.util.Optional;

/**
 * What a FROM clause gives: a plan, the names for its columns, and the order that its subqueries and functions bring.
 *
 * @param join what made the plan, if that holds a lateral item
 */
record BoundFrom(PlanNode plan, Scope scope, List<SortTerm> order, Optional<JoinBinder> join) {
    static final BoundFrom ONE = new BoundFrom(PlanNode.Values.SINGLE_ROW, Scope.EMPTY, List.of(), Optional.empty());

    /** The query's fields and sort keys must be plain columns. */
    static BoundFrom of(BoundQuery query) {
        return new BoundFrom(
                query.input(),
                new Scope(
                        Lists.map(
                                query.fields(),
                                field -> field.under(field.value().collation().ofColumn())),
                        List.of()),
                query.order(),
                Optional.empty());
    }

    BoundFrom as(Scope.Range range) {
        return new BoundFrom(plan, Scope.of(range), order, join);
    }

    /**
     * Filters the rows by conjuncts that have no placeholders. Where it can, it filters before a lateral item is
     * computed.
     */
    PlanNode where(List<Expression> conjuncts) {
        return join.isPresent() && !conjuncts.isEmpty() ? join.get().where(conjuncts) : Apply.filter(plan, conjuncts);
    }
}
