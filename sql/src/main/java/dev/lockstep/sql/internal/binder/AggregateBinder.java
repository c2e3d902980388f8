package dev.lockstep.sql.internal.binder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import dev.lockstep.sql.internal.binder.call.BuiltInNames;
import dev.lockstep.sql.internal.binder.call.FunctionResolution;
import dev.lockstep.sql.internal.binder.call.OperatorResolution;
import dev.lockstep.sql.internal.binder.planning.Placeholder;
import dev.lockstep.sql.internal.binder.planning.Placeholders;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.ToIntFunction;

/** Binds the call of an aggregate. */
final class AggregateBinder {
    private static final Set<Kind> WITHOUT_EXTREMES = EnumSet.of(Kind.BOOLEAN, Kind.UUID, Kind.BYTEA, Kind.JSONB);

    /** What json_agg puts before each row or array but the first. */
    private static final Expression LINE_BREAK = Expression.Literal.of("\n ".getBytes(UTF_8), Type.TEXT);

    private AggregateBinder() {}

    static Optional<RegisteredFunction> userAggregate(Term.Call call, TermBinder terms) {
        return terms.queries().context().functions.find(call.name(), FunctionDeclaration.Role.AGGREGATE);
    }

    /** An aggregate that reads only a query around this one belongs to that query. */
    static Expression bind(Term.Call call, TermBinder terms) {
        Placeholders placeholders = terms.queries().placeholders();
        Placeholder.Aggregated aggregate = describe(call, terms.in(Clause.plain("another aggregate")));
        List<Expression> read = placeholders.leavesOf(aggregate.inputs());
        if (read.stream().noneMatch(Expression.ColumnRef.class::isInstance)) {
            for (OuterScope level = terms.queries().enclosing(); level != null; level = level.outer()) {
                if (read.stream().anyMatch(level.correlation()::owns)) {
                    if (level.clause() == null) {
                        throw call.location()
                                .invalid("an aggregate is not allowed in the FROM clause of its own query");
                    }
                    return level.correlation()
                            .parameterFor(level.clause().bind(call).expression());
                }
            }
        }
        if (!terms.clause().allowsAggregates()) {
            throw call.location()
                    .invalid("an aggregate is not allowed in " + terms.clause().name());
        }
        return placeholders.standFor(aggregate, aggregate.call().type(Lists.map(aggregate.inputs(), Expression::type)));
    }

    static Expression grouping(Term.Call call, TermBinder terms) {
        if (!terms.clause().allowsAggregates()) {
            throw call.location()
                    .invalid("GROUPING is not allowed in " + terms.clause().name());
        } else if (call.arguments().isEmpty() || call.arguments().size() >= Integer.SIZE) {
            throw call.location().invalid("GROUPING takes from 1 to 31 arguments");
        }
        List<Expression> groups =
                Lists.map(terms.in(Clause.plain("GROUPING")).bind(call.arguments()), BoundValue::expression);
        return terms.queries().placeholders().standFor(new Placeholder.GroupingBits(groups), Type.INTEGER);
    }

    static Placeholder.Aggregated describe(Term.Call call, TermBinder terms) {
        Optional<RegisteredFunction> user = userAggregate(call, terms);
        if (user.isPresent()) {
            return UserFunctionBinder.describeAggregate(user.get(), call, terms);
        }
        AggregateFunction function = BuiltInNames.aggregate(call.name());
        List<BoundValue> written = written(function, call, terms);
        List<Expression> arguments = written.isEmpty() ? List.of() : arguments(function, call, written, terms);
        List<SortTerm> sorts =
                Lists.map(call.orderBy(), ordering -> SortTerm.of(ordering, terms.bind(ordering.term())));
        if (call.distinct()) {
            arguments.forEach(argument -> SortTerm.comparable(BoundValue.typed(argument, call.location()), "compare"));
            if (!arguments.containsAll(SortTerm.values(sorts))) {
                throw call.location().invalid("with DISTINCT, an aggregate can only be ordered by its arguments");
            }
        }
        TextOrder collation = function.isExtreme()
                ? written.get(0).order()
                : call.distinct() ? written.get(0).equality() : TextOrder.CODE_POINT;
        List<Expression> passed =
                inJsonForm(function, arguments, terms.queries().locale(), call.location());
        if (call.distinct()
                && function.collects()
                && (!passed.equals(arguments) || !written.get(0).order().isCodePoint())) {
            // PostgreSQL gives DISTINCT values in sorted order. The bytes that are passed would sort differently, so
            // the value becomes a sort key.
            sorts = Lists.plus(
                    sorts,
                    new SortTerm(arguments.get(0), false, false, written.get(0).order()));
        }
        Optional<Expression> filter = call.filter().map(terms.in(Clause.plain("FILTER"))::condition);
        List<Expression> inputs = new ArrayList<>();
        // A row that the filter rejects must raise no error.
        ToIntFunction<Expression> input = value -> Lists.indexIn(
                inputs, filter.map(test -> Expressions.onlyIf(test, value)).orElse(value));
        List<Expression> values = arguments.isEmpty() && filter.isPresent() ? List.of(Expressions.TRUE) : passed;
        List<Integer> columns = Lists.map(values, input::applyAsInt);
        OptionalInt gate = function.skipsNulls()
                ? columns.stream().mapToInt(Integer::intValue).findFirst()
                : filter.stream()
                        .mapToInt(unused -> input.applyAsInt(Expressions.TRUE))
                        .findFirst();
        List<SortKey> order =
                function.collects() ? Lists.map(sorts, sort -> sort.on(input.applyAsInt(sort.value()))) : List.of();
        // DISTINCT cannot change an extreme.
        boolean distinct = call.distinct() && !function.isExtreme();
        return new Placeholder.Aggregated(
                List.copyOf(inputs), new AggregateCall(function, columns, gate, distinct, order, collation));
    }

    /**
     * Converts instants to JSON in the statement's time zone beforehand, because the aggregate would write them in UTC.
     */
    private static List<Expression> inJsonForm(
            AggregateFunction function, List<Expression> arguments, StatementLocale locale, Location location) {
        boolean buildsJson = function.rejectsNullKeys() || function == AggregateFunction.JSONB_AGG;
        return Lists.map(Lists.range(0, arguments.size()), i -> {
            Expression value = arguments.get(i);
            if (!buildsJson
                    || !ZonedText.dependsOnZone(value.type())
                    || locale.zone().showsUtc()) {
                return value;
            }
            BoundValue json = BoundValue.typed(
                    FunctionResolution.call("to_jsonb", List.of(BoundValue.typed(value, location)), location),
                    location);
            return i == 0 && function.rejectsNullKeys()
                    ? OperatorResolution.binary("#>>", json, BoundValue.untyped("{}", location), location)
                    : json.expression();
        });
    }

    /** The bound arguments, of which {@code count(*)} has none. */
    private static List<BoundValue> written(AggregateFunction function, Term.Call call, TermBinder terms) {
        boolean takesTwo = function == AggregateFunction.STRING_AGG || function.rejectsNullKeys();
        if (call.arguments().size() != (takesTwo ? 2 : 1)) {
            throw call.location().invalid(call.name() + (takesTwo ? " takes two arguments" : " takes one argument"));
        } else if (call.arguments().get(0) instanceof Term.Star star
                && star.qualifier().isEmpty()) {
            if (function != AggregateFunction.COUNT || call.distinct()) {
                throw star.location().invalid("only count(*) takes a star");
            }
            return List.of();
        }
        return terms.arguments(call);
    }

    private static List<Expression> arguments(
            AggregateFunction function, Term.Call call, List<BoundValue> values, TermBinder terms) {
        BoundValue first = values.get(0);
        Kind kind = first.kind();
        boolean isBytes = values.stream().anyMatch(value -> value.kind() == Kind.BYTEA);
        Type wanted =
                function == AggregateFunction.STRING_AGG ? Type.of(isBytes ? Kind.BYTEA : Kind.TEXT) : Type.BOOLEAN;
        boolean fits = switch (function) {
            case COUNT -> true;
            case SUM, AVG -> kind.isNumber() || kind == Kind.INTERVAL;
            case VAR_SAMP, VAR_POP, STDDEV_SAMP, STDDEV_POP -> kind.isNumber();
            case MIN, MAX -> first.type().isOrdered() && !WITHOUT_EXTREMES.contains(kind);
            case BOOL_AND, BOOL_OR, STRING_AGG ->
                values.stream().allMatch(value -> value.untyped() || Coercion.isImplicit(value.type(), wanted));
            case ARRAY_AGG -> !first.untyped() && kind != Kind.ARRAY;
            case JSONB_AGG, JSON_AGG -> !first.untyped();
            case JSONB_OBJECT_AGG, JSON_OBJECT_AGG -> kind != Kind.ARRAY && kind != Kind.JSON && kind != Kind.JSONB;
        };
        if (!fits) {
            throw call.location()
                    .error(
                            ErrorCode.SQL_TYPE_MISMATCH,
                            call.name() + " does not take "
                                    + String.join(" and ", Lists.map(values, BoundValue::typeName)));
        }
        return switch (function) {
            case BOOL_AND, BOOL_OR, STRING_AGG -> Lists.map(values, value -> Coercion.toType(value, wanted));
            case JSON_AGG ->
                kind == Kind.ARRAY || WholeRow.isOne(call.arguments().get(0), terms)
                        ? List.of(toJson(first), LINE_BREAK)
                        : List.of(toJson(first));
            case JSON_OBJECT_AGG -> List.of(first.expression(), toJson(values.get(1)));
            default -> Lists.map(values, BoundValue::expression);
        };
    }

    private static Expression toJson(BoundValue value) {
        return FunctionResolution.call(
                "to_json", List.of(BoundValue.typed(value.expression(), value.location())), value.location());
    }
}
