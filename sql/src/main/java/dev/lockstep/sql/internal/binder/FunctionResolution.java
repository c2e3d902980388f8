package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;

/** Chooses the scalar function that a call means, and converts its arguments. */
final class FunctionResolution {
    private FunctionResolution() {}

    static Expression call(String name, List<Bound> arguments, Location location) {
        if (name.equals("coalesce") && !arguments.isEmpty()) {
            return coalesce(arguments, location);
        } else if (name.equals("nullif") && arguments.size() == 2) {
            return nullIf(arguments, location);
        }
        throw location.unsupported("the function " + name);
    }

    /** Whether a function returns a set of rows. */
    static boolean returnsSet(String name) {
        return false;
    }

    /**
     * The rows of a function that returns a set, as one array for each column. The arrays are expanded side by side, and
     * a null one gives no rows. A column has the name of its OUT parameter, such as {@code value}, or else the function's.
     */
    static List<Field> elements(String name, List<Bound> arguments, Location location) {
        throw location.unsupported("the function " + name);
    }

    private static Expression coalesce(List<Bound> arguments, Location location) {
        Type type = Coercion.commonType("COALESCE", arguments, location);
        return new Expression.Coalesce(
                arguments.stream()
                        .map(argument -> Coercion.toKind(argument, type.kind()))
                        .toList(),
                type);
    }

    private static Expression nullIf(List<Bound> arguments, Location location) {
        Expression equal = OperatorResolution.binary("=", arguments.get(0), arguments.get(1), location);
        Expression value = OperatorResolution.leftOfEquality(arguments.get(0), arguments.get(1));
        return new Expression.Case(List.of(equal, Expression.Literal.of(null, value.type()), value), value.type());
    }
}
