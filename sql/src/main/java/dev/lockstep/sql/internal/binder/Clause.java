package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.key.KeyInference;
import dev.lockstep.sql.internal.syntax.WindowSyntax;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A place in a query, and what its terms may hold.
 *
 * @param windows the query's named windows, where window functions are allowed
 * @param neverNull tells some of the values that cannot be null there
 */
record Clause(
        String name,
        boolean allowsAggregates,
        Optional<Map<String, WindowSyntax>> windows,
        boolean allowsSets,
        Predicate<Expression> neverNull) {
    static Clause plain(String name) {
        return new Clause(name, false, Optional.empty(), false, value -> false);
    }

    /** The select list, ORDER BY and DISTINCT ON. */
    static Clause results(Map<String, WindowSyntax> windows) {
        return new Clause("the select list", true, Optional.of(windows), true, value -> false);
    }

    static Clause where(PlanNode rows) {
        return new Clause("WHERE", false, Optional.empty(), false, value -> KeyInference.isNeverNull(rows, value));
    }

    /** HAVING, and the parts of a window function. */
    static Clause ofGroups(String name) {
        return new Clause(name, true, Optional.empty(), false, value -> false);
    }

    Clause withSets() {
        return new Clause(name, allowsAggregates, windows, true, neverNull);
    }

    Clause withoutSets(String construct) {
        return new Clause(construct, allowsAggregates, windows, false, neverNull);
    }
}
