package dev.lockstep.sql.internal.binder;

import dev.lockstep.operators.internal.plan.Plan;
import java.util.IdentityHashMap;
import java.util.List;

/** A view's plan before any rewrite, and the names of its columns. */
public final class BoundView {
    private final Plan plan;
    private final List<String> names;
    private final IdentityHashMap<Plan.Aggregate, Integer> writtenGroupColumns;

    BoundView(Plan plan, List<String> names, IdentityHashMap<Plan.Aggregate, Integer> writtenGroupColumns) {
        this.plan = plan;
        this.names = names;
        this.writtenGroupColumns = writtenGroupColumns;
    }

    public Plan plan() {
        return plan;
    }

    public List<String> names() {
        return names;
    }

    /** How many of an aggregate's grouping columns the query wrote. The rest depend on a primary key among them. */
    public int writtenGroupColumns(Plan.Aggregate aggregate) {
        return writtenGroupColumns.getOrDefault(aggregate, aggregate.groupBy().size());
    }
}
