package dev.lockstep.sql.internal.binder;

import dev.lockstep.operators.internal.plan.Plan;
import java.util.List;

/** What a FROM clause gives: a plan, the names for its columns, and the order that its subqueries and functions bring. */
record Rows(Plan plan, Scope scope, List<Sort> order) {
    static final Rows ONE = new Rows(Plan.Values.SINGLE_ROW, Scope.EMPTY, List.of());

    /** The query's fields and sort keys must be plain columns. */
    static Rows of(BoundQuery query) {
        return new Rows(query.input(), new Scope(query.fields(), List.of()), query.order());
    }

    Rows as(Scope.Range range) {
        return new Rows(plan, Scope.of(range), order);
    }
}
