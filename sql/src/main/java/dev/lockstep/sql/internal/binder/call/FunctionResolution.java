package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Chooses the scalar function that a call means, and converts its arguments. */
public final class FunctionResolution {
    /** A call of one argument under the name of a type is a cast. */
    private static final Map<String, Kind> CASTS = Map.of(
            "int2", Kind.SMALLINT,
            "int4", Kind.INTEGER,
            "int8", Kind.BIGINT,
            "float4", Kind.REAL,
            "float8", Kind.DOUBLE,
            "text", Kind.TEXT,
            "date", Kind.DATE,
            "timestamptz", Kind.TIMESTAMPTZ,
            "uuid", Kind.UUID);

    private FunctionResolution() {}

    public static Expression call(String name, List<BoundValue> arguments, Location location) {
        if (name.equals("coalesce") && !arguments.isEmpty()) {
            Type type = Coercion.commonType("COALESCE", arguments, location);
            return new Expression.Coalesce(converted(arguments, type), type);
        } else if ((name.equals("greatest") || name.equals("least")) && !arguments.isEmpty()) {
            return extreme(name, arguments, location);
        } else if (name.equals("nullif") && arguments.size() == 2) {
            return nullIf(arguments, location);
        } else if (CASTS.containsKey(name) && arguments.size() == 1) {
            return Coercion.cast(arguments.get(0), Type.of(CASTS.get(name)), location);
        }
        VolatileFunctions.refuse(name, location);
        if (!isFunctionName(name) || Functions.named(name).isEmpty()) {
            throw unknown(name, location);
        }
        List<OverloadCandidate> best = OverloadChoice.ofFunction(name, arguments);
        if (best.size() == 1) {
            return best.get(0).call(arguments, location);
        }
        String written =
                arguments.stream().map(BoundValue::typeName).collect(Collectors.joining(", ", name + "(", ")"));
        throw location.error(
                ErrorCode.SQL_TYPE_MISMATCH,
                best.isEmpty()
                        ? "no function fits " + written + "; there is " + signatures(name)
                        : "several functions fit " + written + "; add a cast");
    }

    static boolean isBuiltIn(String name) {
        return List.of("coalesce", "nullif").contains(name)
                || CASTS.containsKey(name)
                || !Functions.named(name).isEmpty()
                || returnsSet(name)
                || VolatileFunctions.has(name);
    }

    /** Whether a function returns a set of rows. */
    public static boolean returnsSet(String name) {
        return SetFunctions.has(name);
    }

    /**
     * The rows of a function that returns a set, as one array for each column. The arrays are expanded side by side, and
     * a null one gives no rows. A column has the name of its OUT parameter, such as {@code value}, or else the function's.
     */
    public static List<BoundColumn> elements(String name, List<BoundValue> arguments, Location location) {
        return SetFunctions.columns(name, arguments, location);
    }

    private static List<Expression> converted(List<BoundValue> arguments, Type type) {
        return arguments.stream()
                .map(argument -> Coercion.toType(argument, type))
                .toList();
    }

    private static Expression extreme(String name, List<BoundValue> arguments, Location location) {
        Type type = Coercion.commonType(name.toUpperCase(Locale.ROOT), arguments, location);
        if (!type.isOrdered()) {
            throw location.error(ErrorCode.SQL_TYPE_MISMATCH, "values of type " + type + " have no order");
        }
        List<Expression> operands = converted(arguments, type);
        Expression call = new Expression.Call(
                CollationDerivation.of(arguments).applyTo(Functions.named(name).get(0), operands, location), operands);
        return Coercion.cast(BoundValue.typed(call, location), type, location);
    }

    private static Expression nullIf(List<BoundValue> arguments, Location location) {
        Expression equal = OperatorResolution.binary("=", arguments.get(0), arguments.get(1), location);
        Expression value = OperatorResolution.leftOfEquality(arguments.get(0), arguments.get(1));
        return new Expression.Case(List.of(equal, Expression.Literal.of(null, value.type()), value), value.type());
    }

    /** The table also holds operators and internal steps, which no quoted name may reach. */
    private static boolean isFunctionName(String name) {
        return name.matches("[a-z]\\w*");
    }

    private static LockstepException unknown(String name, Location location) {
        List<String> known = new ArrayList<>(List.of("coalesce", "nullif", "now", "unnest"));
        Functions.names().stream()
                .map(each -> each.replace(Signature.asArray(""), ""))
                .filter(FunctionResolution::isFunctionName)
                .forEach(known::add);
        known.addAll(BuiltInNames.aggregateNames());
        known.addAll(BuiltInNames.WINDOW_FUNCTIONS);
        if (known.contains(name)) {
            return location.error(ErrorCode.SQL_TYPE_MISMATCH, name + " does not take this number of arguments");
        }
        return Suggestions.of(name, known).isEmpty()
                ? location.unsupported("the function " + name)
                : location.unknown("Lockstep has no function \"" + name + "\"", name, known);
    }

    private static String signatures(String name) {
        return Functions.named(name).stream().map(Overload::toString).collect(Collectors.joining(", "));
    }
}
