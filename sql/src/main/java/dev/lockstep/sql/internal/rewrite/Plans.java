package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.PlanNode;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Helpers for building plans, which the rewrite steps share. */
final class Plans {
    /** Inlining repeats an expression at each use, so beyond this many nodes it must not make things larger. */
    private static final int FREE_GROWTH = 500;
    /** Inlining also deepens expressions, and their evaluation is recursive. */
    private static final int MAX_DEPTH = 200;

    private Plans() {}

    static PlanNode filter(PlanNode input, List<Expression> conjuncts) {
        return Expressions.allOf(conjuncts.stream().distinct().toList())
                .<PlanNode>map(condition -> new PlanNode.Filter(input, condition))
                .orElse(input);
    }

    static PlanNode keylessJoin(JoinKind kind, PlanNode left, PlanNode right, List<Expression> conjuncts) {
        return new PlanNode.Join(kind, left, right, List.of(), Expressions.allOf(conjuncts));
    }

    static List<Expression> conjuncts(PlanNode.Join join) {
        return join.condition().map(Expressions::conjuncts).orElse(List.of());
    }

    /** Removes the conjuncts that pass a test from a list, and gives them. */
    static List<Expression> extract(List<Expression> conjuncts, Predicate<Expression> test) {
        List<Expression> extracted = conjuncts.stream().filter(test).toList();
        conjuncts.removeIf(test);
        return extracted;
    }

    /** Restates expressions over the input of the columns that they read, unless they would grow too large. */
    static Optional<List<Expression>> inline(List<Expression> expressions, List<Expression> definitions) {
        List<Expression> inlined = expressions.stream()
                .map(expression -> Expressions.substitute(expression, definitions))
                .toList();
        int limit = Math.max(FREE_GROWTH, size(expressions, Integer.MAX_VALUE) + size(definitions, Integer.MAX_VALUE));
        boolean fits = size(inlined, limit) <= limit && inlined.stream().allMatch(each -> isShallow(each, MAX_DEPTH));
        return fits ? Optional.of(inlined) : Optional.empty();
    }

    private static int size(List<Expression> expressions, int limit) {
        return expressions.stream()
                .mapToInt(expression -> Expressions.size(expression, limit))
                .sum();
    }

    private static boolean isShallow(Expression expression, int levels) {
        for (Expression operand : expression.operands()) {
            if (levels == 0 || !isShallow(operand, levels - 1)) {
                return false;
            }
        }
        return true;
    }
}
