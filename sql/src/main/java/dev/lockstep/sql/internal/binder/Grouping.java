package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.AggregateCall;
import dev.lockstep.operators.internal.plan.AggregateFunction;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The GROUP BY and the aggregate calls of one SELECT.
 *
 * <p>The select list and HAVING are first bound over the FROM clause, with each call as a further column after the
 * clause's own. Once the groups are known, {@link #lift} restates them over the aggregate's output.
 */
final class Grouping implements TermBinder.Aggregates {
    private record Call(AggregateFunction function, Optional<Expression> argument, boolean distinct) {}

    private final Scope scope;
    private final int inputWidth;
    private final List<Call> calls = new ArrayList<>();
    private final List<Expression> written = new ArrayList<>();
    /** Columns that need no mention in GROUP BY, because their table's key is there. They split no group. */
    private final List<Expression> dependent = new ArrayList<>();

    Grouping(Scope scope, int inputWidth) {
        this.scope = scope;
        this.inputWidth = inputWidth;
    }

    @Override
    public Expression bind(AggregateFunction function, Term.Call call) {
        TermBinder binder = TermBinder.withoutAggregates(scope, "another aggregate");
        Optional<Expression> argument = argument(function, call, binder);
        if (call.filter().isPresent()) {
            Expression value = argument.orElse(Expressions.TRUE);
            Expression filter = binder.condition(call.filter().get(), "FILTER");
            argument = Optional.of(new Expression.Case(
                    List.of(filter, value, Expression.Literal.of(null, value.type())), value.type()));
        }
        Kind result = argument.flatMap(value -> function.resultFor(value.type().kind()))
                .orElse(Kind.BIGINT);
        // DISTINCT cannot change an extreme.
        boolean distinct = call.distinct() && function != AggregateFunction.MIN && function != AggregateFunction.MAX;
        return new Expression.ColumnRef(
                inputWidth + indexIn(calls, new Call(function, argument, distinct)), Type.of(result));
    }

    private static Optional<Expression> argument(AggregateFunction function, Term.Call call, TermBinder binder) {
        if (call.arguments().size() != 1) {
            throw call.location().invalid(call.name() + " takes one argument");
        }
        if (call.arguments().get(0) instanceof Term.Star star
                && star.qualifier().isEmpty()) {
            if (function != AggregateFunction.COUNT || call.distinct()) {
                throw star.location().invalid("only count(*) takes a star");
            }
            return Optional.empty();
        }
        Bound argument = binder.bind(call.arguments().get(0));
        if (function.resultFor(argument.kind()).isEmpty()) {
            throw call.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, call.name() + " does not take " + argument.typeName());
        }
        return Optional.of(argument.expression());
    }

    boolean hasCalls() {
        return !calls.isEmpty();
    }

    int writtenGroups() {
        return written.size();
    }

    void groupBy(Bound group) {
        if (!Expressions.readsOnly(group.expression(), 0, inputWidth)) {
            throw group.location().invalid("an aggregate is not allowed in GROUP BY");
        }
        indexIn(written, group.expression());
    }

    /** Checks that a value is the same for all rows of a group. Every value must pass here before any is lifted. */
    void admit(Bound value) {
        admit(value.expression(), value.location());
    }

    private void admit(Expression expression, Location location) {
        if (written.contains(expression)) {
            return;
        }
        if (expression instanceof Expression.ColumnRef column && column.index() < inputWidth) {
            Field field = fieldOf(column).at(location);
            if (!dependsOnGroupedKey(column)) {
                throw location.invalid("column \"" + field.name() + "\" must appear in GROUP BY or in an aggregate")
                        .with(Fact.COLUMN, field.name());
            }
            indexIn(dependent, field.read().expression());
        }
        expression.operands().forEach(operand -> admit(operand, location));
    }

    private Field fieldOf(Expression.ColumnRef column) {
        return Stream.concat(scope.ranges().stream().flatMap(range -> range.fields().stream()), scope.fields().stream())
                .filter(field -> Expressions.columns(field.value().expression()).get(column.index()))
                .findFirst()
                .orElseThrow();
    }

    private boolean dependsOnGroupedKey(Expression column) {
        return scope.ranges().stream()
                .filter(range -> !range.key().isEmpty() && written.containsAll(range.key()))
                .flatMap(range -> range.fields().stream())
                .anyMatch(field -> field.value().expression().equals(column));
    }

    Expression lift(Expression expression) {
        List<Expression> groups = groups();
        if (groups.contains(expression) && !(expression instanceof Expression.Literal)) {
            return new Expression.ColumnRef(groups.indexOf(expression), expression.type());
        }
        return expression instanceof Expression.ColumnRef
                ? Expressions.shift(expression, groups.size() - inputWidth)
                : Expressions.mapOperands(expression, this::lift);
    }

    Plan.Aggregate plan(Plan input) {
        List<Expression> inputs = new ArrayList<>(groups());
        List<Integer> groupBy = IntStream.range(0, inputs.size()).boxed().toList();
        List<AggregateCall> planned = new ArrayList<>();
        for (Call call : calls) {
            planned.add(call.argument()
                    .map(value ->
                            new AggregateCall(call.function(), OptionalInt.of(indexIn(inputs, value)), call.distinct()))
                    .orElse(AggregateCall.COUNT_ROWS));
        }
        return new Plan.Aggregate(new Plan.Project(input, inputs), groupBy, planned);
    }

    private List<Expression> groups() {
        return Stream.concat(written.stream(), dependent.stream()).toList();
    }

    /** The index of an item, which is added if it is new. */
    private static <T> int indexIn(List<T> items, T item) {
        if (!items.contains(item)) {
            items.add(item);
        }
        return items.indexOf(item);
    }
}
