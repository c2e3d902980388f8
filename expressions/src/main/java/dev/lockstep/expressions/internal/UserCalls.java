package dev.lockstep.expressions.internal;

import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Makes the overloads through which expressions call users' Java code. */
public final class UserCalls {
    private static final Overload PACK = Signature.define("ROW", ValueType.ANY)
            .variadic()
            .returns(ValueType.BYTEA, UserCalls::rowOf)
            .total();

    /** The body of a user's function. Its class tells such an overload from a built-in one. */
    record Body(String version, Overload body) implements BiFunction<List<Type>, CallLocale, ColumnLoop> {
        @Override
        public ColumnLoop apply(List<Type> types, CallLocale locale) {
            return body.loopFor(types);
        }
    }

    private UserCalls() {}

    /** @param code takes the arguments as an encoded row, and gives a value in the class that the result's layout names */
    public static Overload scalar(
            String name,
            String version,
            List<Type> parameters,
            Type result,
            boolean takesNulls,
            Function<byte[], Optional<Object>> code) {
        Signature signature = new Signature(
                name,
                parameters.stream().<TypePattern>map(TypePattern.Exact::new).toList(),
                false,
                List.of());
        Overload body = signature.returns(
                ValueType.stored(new TypePattern.Exact(result)).orNull(), arguments -> code.apply(rowOf(arguments)));
        Overload function = new Overload(signature, body.result(), true, new Body(version, body));
        return takesNulls ? function.seeingNulls() : function;
    }

    /** Several values as one {@code bytea} that holds their encoded row. It is null if any of them is. */
    public static Expression pack(List<Expression> values) {
        return new Expression.Call(PACK, values);
    }

    public static boolean isUserCall(Expression expression) {
        return expression instanceof Expression.Call call
                && call.function().userVersion().isPresent();
    }

    private static byte[] rowOf(Arguments arguments) {
        RowWriter row = new RowWriter();
        for (int i = 0; i < arguments.count(); i++) {
            row.putValue(arguments.valueOrNull(i));
        }
        return row.finish();
    }
}
