package dev.lockstep.sql.internal.key;

import dev.lockstep.expressions.internal.Casts;
import dev.lockstep.expressions.internal.CollationKeys;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What is known of a plan's rows.
 *
 * @param row differs between any two rows, even two copies
 * @param candidates the keys of the tables and groupings that the rows come from, in written order
 */
record RowFacts(Dependencies dependencies, Variable row, List<Cell> cells, List<List<Variable>> candidates) {
    /** A column's value, and its form: 2.5 and 2.50 agree on the first only, and a cast to text tells them apart. */
    record Cell(Variable value, Variable form) {}

    /** Rows of which nothing is known but that each is itself. */
    static RowFacts unrelated(Dependencies dependencies, List<Type> types) {
        Variable row = new Variable();
        dependencies.setNeverNull(row);
        List<Cell> cells = types.stream()
                .map(type -> cell(dependencies, type, List.of(row)))
                .toList();
        return new RowFacts(dependencies, row, cells, List.of());
    }

    private static Cell cell(Dependencies dependencies, Type type, List<Variable> determinants) {
        Variable form = new Variable();
        dependencies.add(determinants, form);
        if (!type.layout().hasVariants()) {
            return new Cell(form, form);
        }
        Variable value = new Variable();
        dependencies.add(form, value);
        return new Cell(value, form);
    }

    Variable value(int column) {
        return cells.get(column).value();
    }

    boolean isNeverNull(int column) {
        return dependencies.isNeverNull(value(column));
    }

    /** Records a key, of which the first so many columns are the ones to show. */
    RowFacts withKey(List<Integer> key, int shown) {
        List<Variable> values = key.stream().map(this::value).toList();
        dependencies.add(values, row);
        return new RowFacts(dependencies, row, cells, List.of(values.subList(0, shown)));
    }

    /** Records that a key also tells rows apart where its columns, by their places in it, are compared under collations. */
    RowFacts withLooseKey(List<Integer> key, Map<Integer, TextOrder> collations) {
        if (!collations.isEmpty()) {
            dependencies.add(
                    Lists.map(
                            Lists.range(0, key.size()),
                            i -> keyOf(value(key.get(i)), collations.getOrDefault(i, TextOrder.CODE_POINT))),
                    row);
        }
        return this;
    }

    private Variable keyOf(Variable text, TextOrder order) {
        Variable key = text.keyIn(order);
        dependencies.add(text, key);
        if (dependencies.isNeverNull(text)) {
            dependencies.setNeverNull(key);
        }
        return key;
    }

    /** Rows of another identity, with further columns that it determines. */
    RowFacts plus(Variable newRow, List<Type> types) {
        return new RowFacts(
                dependencies,
                newRow,
                Lists.concat(cells, Lists.map(types, type -> cell(dependencies, type, List.of(newRow)))),
                candidates);
    }

    RowFacts withCandidate(List<Variable> candidate) {
        return new RowFacts(dependencies, row, cells, Lists.plus(candidates, candidate));
    }

    /** Adds the variables of an expression over these rows. */
    Cell compute(Expression expression) {
        if (expression instanceof Expression.ColumnRef column) {
            return cells.get(column.index());
        }
        Optional<TextOrder> order = CollationKeys.orderOf(expression);
        if (order.isPresent()) {
            Variable key = keyOf(compute(expression.operands().get(0)).value(), order.get());
            return new Cell(key, key);
        }
        List<Variable> forms = Expressions.columns(expression).stream()
                .mapToObj(column -> cells.get(column).form())
                .toList();
        Cell result = cell(dependencies, expression.type(), forms);
        if (isNeverNull(expression)) {
            dependencies.setNeverNull(result.value());
        }
        if (expression instanceof Expression.Cast cast && isInjective(cast)) {
            Variable operand = compute(cast.operand()).value();
            dependencies.add(result.value(), operand);
            if (cast.type().layout() == cast.operand().type().layout()) {
                dependencies.add(operand, result.value());
            }
        }
        return result;
    }

    boolean isNeverNull(Expression expression) {
        List<Expression> operands = expression.operands();
        if (expression instanceof Expression.ColumnRef column) {
            return isNeverNull(column.index());
        } else if (expression instanceof Expression.Literal literal) {
            return literal.value() != null;
        } else if (expression instanceof Expression.Cast cast
                && Casts.canGiveNull(cast.operand().type(), cast.type())) {
            return false;
        } else if (expression instanceof Expression.Call call && call.function().canGiveNull()) {
            return false;

        } else if (expression instanceof Expression.Parameter || expression instanceof Expression.Same) {
            return expression instanceof Expression.Same;
        } else if (expression instanceof Expression.Coalesce) {
            return operands.stream().anyMatch(this::isNeverNull);
        } else if (expression instanceof Expression.Case) {
            return IntStream.range(0, operands.size())
                    .filter(i -> i % 2 == 1 || i == operands.size() - 1)
                    .allMatch(i -> isNeverNull(operands.get(i)));
        }
        return expression instanceof Expression.IsNull || operands.stream().allMatch(this::isNeverNull);
    }

    /** Whether unequal values stay unequal. */
    private static boolean isInjective(Expression.Cast cast) {
        Kind from = cast.operand().type().kind();
        Kind to = cast.type().kind();
        if (cast.type().precision() != Type.UNLIMITED) {
            return false;
        }
        return cast.operand().type().plain().equals(cast.type())
                || to == Kind.TEXT
                || switch (from) {
                    case BOOLEAN, DATE, TIME, ENUM -> to != Kind.CHAR;
                    case SMALLINT -> to.isNumber();
                    case INTEGER -> to.isNumber() && to != Kind.REAL;
                    case BIGINT -> to.isInteger() || to == Kind.NUMERIC;
                    case REAL -> to == Kind.DOUBLE;
                    case TIMESTAMP, TIMESTAMPTZ ->
                        (to == Kind.TIMESTAMP || to == Kind.TIMESTAMPTZ)
                                && cast.zone().isFixed();
                    case NUMERIC, DOUBLE, TEXT, UUID, BYTEA, CHAR, INTERVAL, JSON, JSONB, ARRAY, OTHER -> false;
                };
    }
}
