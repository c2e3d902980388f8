package dev.lockstep.sql.internal.binder.planning;

import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.syntax.Location;

/** Refuses a plan that is too large or too deep to rewrite and run. */
public final class PlanLimits {
    private static final int MAX_OPERATORS = 20_000;
    private static final int MAX_DEPTH = 300;

    private PlanLimits() {}

    /** Each use of a WITH query, and each correlated subquery, repeats a plan. So a short query can have a huge one. */
    public static PlanNode checked(PlanNode plan, Location location) {
        countOperators(plan, 1, location);
        return plan;
    }

    private static int countOperators(PlanNode plan, int depth, Location location) {
        location.checkLimit("levels of operators", depth, MAX_DEPTH);
        int size = 1;
        for (PlanNode input : plan.inputs()) {
            size += countOperators(input, depth + 1, location);
            location.checkLimit("operators", size, MAX_OPERATORS);
        }
        return size;
    }
}
