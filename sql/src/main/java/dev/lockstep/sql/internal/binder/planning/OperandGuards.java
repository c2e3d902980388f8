package dev.lockstep.sql.internal.binder.planning;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The conditions under which SQL needs an operand. A subquery must raise no error for a row that fails them. */
final class OperandGuards {
    private final Map<Correlation, List<List<Expression>>> used = new HashMap<>();

    /**
     * Reuses a guard under which the subquery is already computed, if the given guard implies it. Each further guard
     * would cost a join.
     */
    List<Expression> weakest(Correlation subquery, List<Expression> guard) {
        List<List<Expression>> known = used.computeIfAbsent(subquery, unused -> new ArrayList<>());
        if (known.stream().noneMatch(guard::containsAll)) {
            known.add(guard);
        }
        return known.stream().filter(guard::containsAll).findFirst().orElseThrow();
    }

    /** What the operands so far must have given for the next one to be needed. */
    static List<Expression> ofNextOperand(Expression term, List<Expression> earlier) {
        if (term instanceof Expression.Case) {
            List<Expression> guard = new ArrayList<>();
            for (int when = 0; when < earlier.size(); when += 2) {
                guard.add(when == earlier.size() - 1 ? earlier.get(when) : isNot(Expressions.TRUE, earlier.get(when)));
            }
            return guard;
        } else if (term instanceof Expression.Coalesce) {
            return Lists.map(earlier, Expression.IsNull::new);
        } else if (term instanceof Expression.And || term instanceof Expression.Or) {
            return Lists.map(
                    earlier,
                    operand -> isNot(term instanceof Expression.Or ? Expressions.TRUE : Expressions.FALSE, operand));
        }
        return List.of();
    }

    private static Expression isNot(Expression truth, Expression condition) {
        return Expressions.not(new Expression.Same(condition, truth));
    }

    /** A value that is null, and raises nothing, where a guard does not hold. */
    static Expression onlyUnder(List<Expression> guard, Expression value) {
        return guard.isEmpty() || !value.canFail() ? value : Expressions.onlyIf(new Expression.And(guard), value);
    }
}
