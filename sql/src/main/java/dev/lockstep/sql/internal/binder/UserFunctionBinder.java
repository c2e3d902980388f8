package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.UserCalls;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.UserAggregate;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import dev.lockstep.sql.internal.binder.planning.Placeholder;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.List;
import java.util.OptionalInt;

/** Binds the calls of users' scalar functions and aggregates. */
final class UserFunctionBinder {
    private UserFunctionBinder() {}

    static Expression bind(RegisteredFunction function, Term.Call call, TermBinder terms) {
        Location location = call.location();
        return switch (function.declaration().role()) {
            case AGGREGATE -> AggregateBinder.bind(call, terms);
            case OPERATOR ->
                throw location.invalid(
                        call.name() + " is a Java operator; call it in FROM, as " + call.name() + "(TABLE t)");
            case SCALAR -> {
                if (!call.isPlain()) {
                    throw location.invalid(
                            call.name() + " is no aggregate, so it takes neither DISTINCT, ORDER BY nor FILTER");
                }
                yield new Expression.Call(function.overload(), arguments(function.declaration(), call, terms));
            }
        };
    }

    static Placeholder.Aggregated describeAggregate(RegisteredFunction function, Term.Call call, TermBinder terms) {
        UserAggregate aggregate = new UserAggregate(function);
        List<Expression> arguments = arguments(function.declaration(), call, terms);
        if (!call.orderBy().isEmpty()) {
            throw call.location().unsupported("ORDER BY in a Java aggregate");
        } else if (call.distinct() && aggregate.isPacked()) {
            throw call.location().unsupported("DISTINCT in a Java aggregate of several arguments");
        }
        Expression value = aggregate.isPacked() ? UserCalls.pack(arguments) : arguments.get(0);
        TextOrder equality =
                call.distinct() ? terms.bind(call.arguments().get(0)).as(value).equality() : TextOrder.CODE_POINT;
        // A row that the filter rejects must raise no error.
        Expression passed = call.filter()
                .map(terms.in(Clause.plain("FILTER"))::condition)
                .map(test -> Expressions.onlyIf(test, value))
                .orElse(value);
        return new Placeholder.Aggregated(
                List.of(passed),
                new AggregateCall(aggregate, List.of(0), OptionalInt.of(0), call.distinct(), List.of(), equality));
    }

    private static List<Expression> arguments(FunctionDeclaration function, Term.Call call, TermBinder terms) {
        List<BoundValue> written = terms.bind(call.arguments());
        List<Type> types = function.parameterTypes();
        List<Integer> places = Lists.range(0, written.size());
        if (written.size() != types.size() || !places.stream().allMatch(i -> fits(written.get(i), types.get(i)))) {
            throw call.location()
                    .error(
                            ErrorCode.SQL_TYPE_MISMATCH,
                            "no function fits " + call.name() + "("
                                    + String.join(", ", Lists.map(written, BoundValue::typeName)) + "); there is "
                                    + call.name() + "(" + String.join(", ", Lists.map(types, Type::name)) + ")");
        }
        return Lists.map(places, i -> Coercion.toType(written.get(i), types.get(i)));
    }

    /** A function cannot declare an enum, so it takes one as text. */
    static boolean fits(BoundValue value, Type parameter) {
        return value.untyped()
                || Coercion.isImplicit(value.type(), parameter)
                || (value.kind() == Kind.ENUM && parameter.kind() == Kind.TEXT);
    }
}
