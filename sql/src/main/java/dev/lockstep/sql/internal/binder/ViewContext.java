package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.IdentityHashMap;

/** What all parts of one view share while it is bound. */
final class ViewContext {
    private static final int MAX_OPERATORS = 20_000;
    private static final int MAX_DEPTH = 300;

    final Catalog catalog;
    final Placeholders placeholders = new Placeholders();

    /** The name of the column of each scalar subquery. */
    final IdentityHashMap<Term, String> subqueryNames = new IdentityHashMap<>();

    /** How many terms lie around the one in hand, in its own query and those around. */
    int termDepth;

    /** How often a recursive query has been read by a step so far. */
    int recursiveReferences;

    private final IdentityHashMap<Plan.Aggregate, Integer> writtenGroups = new IdentityHashMap<>();

    ViewContext(Catalog catalog) {
        this.catalog = catalog;
    }

    void noteWrittenGroups(Plan.Aggregate aggregate, int count) {
        writtenGroups.put(aggregate, count);
    }

    /** How many of an aggregate's grouping columns the query wrote. The rest depend on a primary key among them. */
    int writtenGroups(Plan.Aggregate aggregate) {
        return writtenGroups.getOrDefault(aggregate, aggregate.groupBy().size());
    }

    /** Each use of a WITH query, and each correlated subquery, repeats a plan. So a short query can have a huge one. */
    static Plan checked(Plan plan, Location location) {
        countOperators(plan, 1, location);
        return plan;
    }

    private static int countOperators(Plan plan, int depth, Location location) {
        location.checkLimit("levels of operators", depth, MAX_DEPTH);
        int size = 1;
        for (Plan input : plan.inputs()) {
            size += countOperators(input, depth + 1, location);
            location.checkLimit("operators", size, MAX_OPERATORS);
        }
        return size;
    }
}
