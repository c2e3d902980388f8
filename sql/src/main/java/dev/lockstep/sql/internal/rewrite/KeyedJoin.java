package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.JoinKey;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/** Builds one join, with the equalities between its sides as keys. */
final class KeyedJoin {
    private KeyedJoin() {}

    /**
     * The left columns, then the right, of the pairs that pass all conjuncts. A key is computed for every row of its
     * side, matched or not, so one that can fail is used only in place of a cross product.
     */
    static PlanNode of(JoinKind kind, PlanNode left, PlanNode right, List<Expression> conjuncts) {
        int leftWidth = left.width();
        List<Expression> equalities = conjuncts.stream()
                .filter(conjunct -> linksSides(conjunct, leftWidth))
                .distinct()
                .toList();
        List<Expression> safe =
                equalities.stream().filter(equality -> !equality.canFail()).toList();
        List<Expression> keys = safe.isEmpty() ? equalities.stream().limit(1).toList() : safe;

        Side leftSide = new Side(left);
        Side rightSide = new Side(right);
        List<JoinKey> columns = Lists.map(keys, key -> {
            int onLeft = Expressions.readsOnly(key.operands().get(0), 0, leftWidth) ? 0 : 1;
            return new JoinKey(
                    leftSide.columnFor(key.operands().get(onLeft)),
                    rightSide.columnFor(Expressions.shift(key.operands().get(1 - onLeft), -leftWidth)),
                    key instanceof Expression.Same);
        });
        IntUnaryOperator pastKeys =
                column -> column < leftWidth ? column : column - leftWidth + leftSide.columns.size();
        List<Expression> rest = conjuncts.stream()
                .filter(conjunct -> !keys.contains(conjunct))
                .map(conjunct -> Expressions.renumber(conjunct, pastKeys))
                .toList();
        boolean inner = kind == JoinKind.INNER;
        PlanNode join = new PlanNode.Join(
                kind, leftSide.plan(), rightSide.plan(), columns, inner ? Optional.empty() : Expressions.allOf(rest));
        List<Expression> withoutKeys =
                Expressions.references(Stream.concat(left.types().stream(), right.types().stream())
                                .toList())
                        .stream()
                        .map(column -> Expressions.renumber(column, pastKeys))
                        .toList();
        return new PlanNode.Project(inner ? Plans.filter(join, rest) : join, withoutKeys);
    }

    private static boolean linksSides(Expression conjunct, int leftWidth) {
        if (!Expressions.isEquality(conjunct)) {
            return false;
        }
        BitSet first = Expressions.columns(conjunct.operands().get(0));
        BitSet second = Expressions.columns(conjunct.operands().get(1));
        return liesAcross(first, second, leftWidth) || liesAcross(second, first, leftWidth);
    }

    private static boolean liesAcross(BitSet left, BitSet right, int leftWidth) {
        return !left.isEmpty() && left.length() <= leftWidth && right.nextSetBit(0) >= leftWidth;
    }

    /** An input, with its computed keys as further columns. */
    private static final class Side {
        private final PlanNode input;
        private final List<Expression> columns;

        Side(PlanNode input) {
            this.input = input;
            this.columns = new ArrayList<>(Expressions.references(input.types()));
        }

        int columnFor(Expression key) {
            return key instanceof Expression.ColumnRef column ? column.index() : Lists.indexIn(columns, key);
        }

        PlanNode plan() {
            return new PlanNode.Project(input, columns);
        }
    }
}
