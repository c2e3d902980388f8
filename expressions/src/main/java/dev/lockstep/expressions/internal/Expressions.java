package dev.lockstep.expressions.internal;

import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Takes expressions apart and puts them together, for those who build and rewrite plans. */
public final class Expressions {
    public static final Expression TRUE = Expression.Literal.of(1L, Type.BOOLEAN);
    public static final Expression FALSE = Expression.Literal.of(0L, Type.BOOLEAN);

    public static final Overload NOT =
            Overload.total("NOT", List.of(Kind.BOOLEAN), Kind.BOOLEAN, ColumnLoop.ofLong(truth -> truth ^ 1));

    private Expressions() {}

    /** A reference to each column of an input, in order. */
    public static List<Expression> references(List<Type> types) {
        return IntStream.range(0, types.size())
                .<Expression>mapToObj(index -> new Expression.ColumnRef(index, types.get(index)))
                .toList();
    }

    /** The indexes of the columns that an expression reads. */
    public static BitSet columns(Expression expression) {
        BitSet columns = new BitSet();
        if (expression instanceof Expression.ColumnRef column) {
            columns.set(column.index());
        }
        expression.operands().forEach(operand -> columns.or(columns(operand)));
        return columns;
    }

    /** Whether an expression has one value for good: it reads neither a column nor a parameter. */
    public static boolean isConstant(Expression expression) {
        return !(expression instanceof Expression.ColumnRef || expression instanceof Expression.Parameter)
                // Planning never runs a user's code, so a plan is the same where that code is absent.
                && !UserCalls.isUserCall(expression)
                && expression.operands().stream().allMatch(Expressions::isConstant);
    }

    /** Whether an expression reads no column outside {@code from} (inclusive) to {@code to} (exclusive). */
    public static boolean readsOnly(Expression expression, int from, int to) {
        return columns(expression).stream().allMatch(column -> column >= from && column < to);
    }

    /** The columns that make a condition null or false by being null. */
    public static BitSet nullRejected(Expression condition) {
        if (condition instanceof Expression.Call call
                && call.function().name().equals("NOT")
                && call.operands().get(0) instanceof Expression.IsNull test) {
            return nullPropagating(test.operand());
        } else if (!(condition instanceof Expression.And || condition instanceof Expression.Or)) {
            return nullPropagating(condition);
        }
        BitSet columns = columns(condition);
        if (condition instanceof Expression.And) {
            columns.clear();
            condition.operands().forEach(operand -> columns.or(nullRejected(operand)));
        } else {
            condition.operands().forEach(operand -> columns.and(nullRejected(operand)));
        }
        return columns;
    }

    private static BitSet nullPropagating(Expression expression) {
        BitSet columns = new BitSet();
        if (expression instanceof Expression.ColumnRef column) {
            columns.set(column.index());
        } else if (isStrict(expression)) {
            expression.operands().forEach(operand -> columns.or(nullPropagating(operand)));
        }
        return columns;
    }

    /** Whether an operation is null as soon as one of its operands is. */
    public static boolean isStrict(Expression expression) {
        return expression instanceof Expression.Call call
                ? call.function().isStrict()
                : expression instanceof Expression.Cast;
    }

    /** The number of nodes, or some number above the limit. Shared operands can make the true count exponential. */
    public static int size(Expression expression, int limit) {
        int size = 1;
        for (int i = 0; i < expression.operands().size() && size <= limit; i++) {
            size += size(expression.operands().get(i), limit - size);
        }
        return size;
    }

    public static Expression mapOperands(Expression expression, UnaryOperator<Expression> change) {
        Expression[] operands = expression.operands().toArray(Expression[]::new);
        for (int i = 0; i < operands.length; i++) {
            operands[i] = change.apply(operands[i]);
        }
        return expression.withOperands(List.of(operands));
    }

    /** The expression with each column replaced by the definition at its index. */
    public static Expression substitute(Expression expression, List<Expression> definitions) {
        return replaceColumns(expression, column -> definitions.get(column.index()));
    }

    /** The expression over an input whose columns have moved. */
    public static Expression renumber(Expression expression, IntUnaryOperator newIndex) {
        return replaceColumns(
                expression, column -> new Expression.ColumnRef(newIndex.applyAsInt(column.index()), column.type()));
    }

    public static Expression shift(Expression expression, int distance) {
        return renumber(expression, index -> index + distance);
    }

    private static Expression replaceColumns(
            Expression expression, Function<Expression.ColumnRef, Expression> replacement) {
        return expression instanceof Expression.ColumnRef column
                ? replacement.apply(column)
                : mapOperands(expression, operand -> replaceColumns(operand, replacement));
    }

    /** The conditions that must all be true for this one to be. */
    public static List<Expression> conjuncts(Expression condition) {
        if (condition instanceof Expression.And) {
            return condition.operands().stream()
                    .flatMap(operand -> conjuncts(operand).stream())
                    .toList();
        }
        return condition.equals(TRUE) ? List.of() : List.of(condition);
    }

    /** The AND of some conditions, or nothing if there are none. */
    public static Optional<Expression> allOf(List<Expression> conjuncts) {
        return conjuncts.size() > 1
                ? Optional.of(new Expression.And(conjuncts))
                : conjuncts.stream().findFirst();
    }

    public static boolean isEquality(Expression condition) {
        return condition instanceof Expression.Same || comparisonOf(condition).equals(Optional.of(Comparison.EQUAL));
    }

    public static Optional<Comparison> comparisonOf(Expression condition) {
        return condition instanceof Expression.Call call
                ? Comparison.of(call.function().name())
                : Optional.empty();
    }

    /** Whether an expression, or any part of it, passes a test. */
    public static boolean contains(Expression expression, Predicate<Expression> test) {
        if (test.test(expression)) {
            return true;
        }
        for (Expression operand : expression.operands()) {
            if (contains(operand, test)) {
                return true;
            }
        }
        return false;
    }

    public static Expression replace(Expression expression, Predicate<Expression> test, Expression replacement) {
        return test.test(expression)
                ? replacement
                : mapOperands(expression, operand -> replace(operand, test, replacement));
    }

    /** A value where a condition is true, and elsewhere null. */
    public static Expression onlyIf(Expression condition, Expression value) {
        return new Expression.Case(List.of(condition, value, Expression.Literal.of(null, value.type())), value.type());
    }

    public static Expression not(Expression condition) {
        return condition instanceof Expression.Call call
                        && call.function().name().equals("NOT")
                ? call.operands().get(0)
                : new Expression.Call(NOT, List.of(condition));
    }

    public static boolean isPositiveConstant(Expression operand) {
        return operand instanceof Expression.Literal literal && literal.value() instanceof Long value && value > 0;
    }
}
