package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import dev.lockstep.sql.internal.binder.call.BuiltInNames;
import dev.lockstep.sql.internal.binder.call.FunctionResolution;
import dev.lockstep.sql.internal.binder.planning.Placeholder;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Constants;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.List;
import java.util.Optional;

/** Tells the kinds of call apart: window functions, aggregates, the clock, functions that return sets, and plain ones. */
final class CallBinder {
    private CallBinder() {}

    static Expression bind(Term.Call call, TermBinder terms) {
        String name = call.name();
        Location location = call.location();
        Optional<RegisteredFunction> user = terms.queries().context().functions.find(name);
        if (user.isPresent() && call.over().isEmpty()) {
            return UserFunctionBinder.bind(user.get(), call, terms);
        } else if (call.over().isPresent() || BuiltInNames.WINDOW_FUNCTIONS.contains(name)) {
            return WindowBinder.bind(call, terms);
        } else if (BuiltInNames.isAggregate(name)) {
            return AggregateBinder.bind(call, terms);
        } else if (!call.isPlain()) {
            throw location.invalid(name + " is no aggregate, so it takes neither DISTINCT, ORDER BY nor FILTER");
        } else if (name.equals("grouping")) {
            return AggregateBinder.grouping(call, terms);
        } else if (FunctionResolution.returnsSet(name)) {
            return element(call, terms);
        }
        List<BoundValue> arguments = (name.equals("coalesce") ? terms.withoutSets("COALESCE") : terms).arguments(call);
        if (name.equals("age") && arguments.size() == 1) {
            Kind kind = arguments.get(0).kind() == Kind.TIMESTAMP ? Kind.TIMESTAMP : Kind.TIMESTAMPTZ;
            Expression midnight = new Expression.Cast(now(Type.of(Kind.DATE), terms), Type.of(kind));
            return FunctionResolution.call(
                    name, List.of(BoundValue.typed(midnight, location), arguments.get(0)), location);
        }
        if (name.equals("make_timestamptz")
                && arguments.size() == 6
                && !terms.queries().locale().zone().showsUtc()) {
            return new Expression.Cast(
                    FunctionResolution.call("make_timestamp", arguments, location), Type.of(Kind.TIMESTAMPTZ));
        }
        return clockType(name, arguments)
                .map(type -> now(type, terms))
                .orElseGet(() ->
                        FunctionResolution.call(name.equals("row_to_json") ? "to_json" : name, arguments, location));
    }

    private static Expression element(Term.Call call, TermBinder terms) {
        if (!terms.clause().allowsSets()) {
            throw call.location()
                    .invalid("a function that returns a set is not allowed in "
                            + terms.clause().name());
        }
        List<BoundColumn> columns =
                FunctionResolution.elements(call.name(), terms.bind(call.arguments()), call.location());
        if (columns.size() > 1) {
            throw call.location().unsupported("a function of several columns outside FROM");
        }
        Expression array = columns.get(0).value().expression();
        return terms.queries()
                .placeholders()
                .standFor(new Placeholder.Element(array), array.type().element().plain());
    }

    private static Optional<Type> clockType(String name, List<BoundValue> arguments) {
        Kind kind = switch (name) {
            case "now", "transaction_timestamp", "current_timestamp" -> Kind.TIMESTAMPTZ;
            case "localtimestamp" -> Kind.TIMESTAMP;
            case "current_date" -> Kind.DATE;
            default -> null;
        };
        if (kind == null || arguments.isEmpty()) {
            return Optional.ofNullable(kind).map(Type::of);
        } else if (arguments.size() > 1 || !(name.equals("current_timestamp") || name.equals("localtimestamp"))) {
            throw arguments
                    .get(0)
                    .location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, name + " does not take these arguments");
        }
        return Optional.of(Type.timestamp(kind, (int)
                Math.min(6, Constants.count(arguments.get(0), "a precision").orElse(6))));
    }

    private static Expression now(Type type, TermBinder terms) {
        Expression now = terms.queries().placeholders().standFor(new Placeholder.Now(), Type.of(Kind.TIMESTAMPTZ));
        return now.type().equals(type) ? now : new Expression.Cast(now, type);
    }
}
