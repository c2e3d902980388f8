package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.WindowCall;
import dev.lockstep.sql.internal.binder.call.BuiltInNames;
import dev.lockstep.sql.internal.binder.planning.Placeholder;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.Constants;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.WindowSyntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;

/** Binds the call of a window function. All come down to ranks, aggregates, and values picked from a frame. */
final class WindowBinder {

    private static final Expression ONE = Expression.Literal.of(1L, Type.BIGINT);

    private final Term.Call call;
    private final TermBinder terms;
    private final BoundWindow window;

    private WindowBinder(Term.Call call, TermBinder terms, BoundWindow window) {
        this.call = call;
        this.terms = terms;
        this.window = window;
    }

    static Expression bind(Term.Call call, TermBinder outer) {
        Location location = call.location();
        Map<String, WindowSyntax> named = outer.clause()
                .windows()
                .orElseThrow(() -> location.invalid(
                        "a window function is not allowed in " + outer.clause().name()));
        if (call.distinct() || !call.orderBy().isEmpty()) {
            throw location.unsupported("DISTINCT or ORDER BY among a window function's arguments");
        }
        TermBinder terms = outer.in(Clause.ofGroups("a window function"));
        WindowSyntax over = call.over().orElseThrow(() -> location.invalid(call.name() + " needs OVER"));
        return new WindowBinder(call, terms, BoundWindow.of(over, named, terms)).bind();
    }

    /** What the definitions read. Each can build on those before it, and counts even if no call uses it. */
    static List<BoundValue> inputsOf(Map<String, WindowSyntax> windows, TermBinder terms) {
        Map<String, WindowSyntax> earlier = new LinkedHashMap<>();
        List<BoundValue> inputs = new ArrayList<>();
        windows.forEach((name, window) -> {
            BoundWindow.of(window, earlier, terms)
                    .inputs()
                    .forEach(input -> inputs.add(BoundValue.typed(input, window.location())));
            earlier.put(name, window);
        });
        return inputs;
    }

    private Expression bind() {
        if (BuiltInNames.isAggregate(call.name())
                || AggregateBinder.userAggregate(call, terms).isPresent()) {
            Placeholder.Aggregated aggregate = AggregateBinder.describe(call, terms);
            return over(window, aggregate.inputs(), aggregate.call());
        } else if (!BuiltInNames.WINDOW_FUNCTIONS.contains(call.name())) {
            throw call.location()
                    .unknown(
                            call.name() + " is neither a window function nor an aggregate",
                            call.name(),
                            Lists.concat(List.copyOf(BuiltInNames.WINDOW_FUNCTIONS), BuiltInNames.aggregateNames()));
        } else if (call.filter().isPresent()) {
            throw call.location().invalid(call.name() + " is no aggregate, so it takes no FILTER");
        }
        return switch (call.name()) {
            case "lag" -> neighbour(arguments(1, 3), -1);
            case "lead" -> neighbour(arguments(1, 3), 1);
            case "first_value", "last_value" ->
                pick(window, typed(arguments(1, 1).get(0)), 1, call.name().equals("last_value"));
            case "nth_value" -> nth(arguments(2, 2));
            case "ntile" -> tile(arguments(1, 1).get(0));
            default -> ranking(arguments(0, 0));
        };
    }

    private List<BoundValue> arguments(int least, int most) {
        if (call.arguments().size() < least || call.arguments().size() > most) {
            throw call.location()
                    .error(
                            ErrorCode.SQL_TYPE_MISMATCH,
                            call.name() + " does not take " + call.arguments().size() + " arguments");
        }
        return terms.bind(call.arguments());
    }

    private Expression typed(BoundValue value) {
        if (value.untyped()) {
            throw value.location()
                    .error(
                            ErrorCode.SQL_TYPE_MISMATCH,
                            call.name() + " cannot tell the type of this value; add a cast");
        }
        return value.expression();
    }

    private Expression ranking(List<BoundValue> unused) {
        return switch (call.name()) {
            case "percent_rank" ->
                new Expression.Case(
                        List.of(
                                Functions.call(">", partitionSize(), ONE),
                                ratio(
                                        Functions.call("-", rank(WindowCall.Ranking.RANK), ONE),
                                        Functions.call("-", partitionSize(), ONE)),
                                Expression.Literal.of(0.0, Type.DOUBLE)),
                        Type.DOUBLE);
            case "cume_dist" ->
                ratio(over(window.throughPeers(), List.of(), AggregateCall.COUNT_ROWS), partitionSize());
            default -> rank(WindowCall.Ranking.valueOf(call.name().toUpperCase(Locale.ROOT)));
        };
    }

    private static Expression ratio(Expression part, Expression whole) {
        return Functions.call("/", new Expression.Cast(part, Type.DOUBLE), new Expression.Cast(whole, Type.DOUBLE));
    }

    /** The first buckets are one row larger than the rest. */
    private Expression tile(BoundValue argument) {
        OptionalLong count = positive(argument);
        if (count.isEmpty()) {
            return nullFor(Type.INTEGER);
        }
        Expression buckets = Expression.Literal.of(count.getAsLong(), Type.BIGINT);
        Expression small = Functions.call("/", partitionSize(), buckets);
        Expression large = Functions.call("+", small, ONE);
        Expression largeBuckets = Functions.call("%", partitionSize(), buckets);
        Expression before = Functions.call("-", rank(WindowCall.Ranking.ROW_NUMBER), ONE);
        Expression bucket = new Expression.Case(
                List.of(
                        Functions.call("<", before, Functions.call("*", largeBuckets, large)),
                        Functions.call("/", before, large),
                        Functions.call("/", Functions.call("-", before, largeBuckets), small)),
                Type.BIGINT);
        return new Expression.Cast(Functions.call("+", bucket, ONE), Type.INTEGER);
    }

    private Expression nth(List<BoundValue> arguments) {
        Expression value = typed(arguments.get(0));
        OptionalLong nth = positive(arguments.get(1));
        return nth.isPresent() ? pick(window, value, nth.getAsLong(), false) : nullFor(value.type());
    }

    private OptionalLong positive(BoundValue argument) {
        OptionalLong number = Constants.integer(argument, "a count of " + call.name());
        if (number.isPresent() && number.getAsLong() < 1) {
            throw argument.location().invalid("this argument of " + call.name() + " must be greater than zero");
        }
        return number;
    }

    private Expression neighbour(List<BoundValue> arguments, int direction) {
        BoundValue value = arguments.get(0);
        Type type = arguments.size() == 3
                ? Coercion.commonType(call.name(), List.of(value, arguments.get(2)), call.location())
                        .plain()
                : typed(value).type().plain();
        OptionalLong distance = arguments.size() == 1
                ? OptionalLong.of(1)
                : Constants.integer(arguments.get(1), "an offset of " + call.name());
        if (distance.isEmpty()) {
            return nullFor(type);
        }
        BoundWindow oneRow = window.rowAt(direction * distance.getAsLong());
        Expression found = pick(oneRow, Coercion.toType(value, type), 1, false);
        if (arguments.size() < 3) {
            return found;
        }
        Expression isThere = Functions.call("=", over(oneRow, List.of(), AggregateCall.COUNT_ROWS), ONE);
        return new Expression.Case(List.of(isThere, found, Coercion.toType(arguments.get(2), type)), type);
    }

    private static Expression nullFor(Type type) {
        return Expression.Literal.of(null, type.plain());
    }

    private Expression rank(WindowCall.Ranking ranking) {
        return over(window.throughRow(0), List.of(), ranking);
    }

    private Expression partitionSize() {
        return over(window.whole(), List.of(), AggregateCall.COUNT_ROWS);
    }

    private Expression pick(BoundWindow from, Expression value, long nth, boolean fromEnd) {
        if (from.frame().isEmpty()) {
            // Every frame that runs far enough from the right end holds that row.
            return over(
                    (fromEnd ? from.reversed() : from).throughRow(nth - 1, fromEnd),
                    List.of(value),
                    new WindowCall.Pick(0, nth, false));
        }
        return over(
                from,
                List.of(value),
                new WindowCall.Pick(0, nth, fromEnd != from.frame().get().reversed()));
    }

    private Expression over(BoundWindow rows, List<Expression> inputs, WindowCall function) {
        int offset = rows.inputs().size();
        Placeholder use = new Placeholder.Windowed(
                Lists.concat(rows.inputs(), inputs),
                rows.partition(),
                rows.order(),
                rows.frame(),
                function.renumber(input -> input + offset));
        return terms.queries().placeholders().standFor(use, function.type(Lists.map(inputs, Expression::type)));
    }
}
