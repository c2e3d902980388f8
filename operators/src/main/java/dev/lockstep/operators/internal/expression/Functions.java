package dev.lockstep.operators.internal.expression;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The table of SQL functions and operators. An operator's name is its symbol or its keyword in capitals. */
public final class Functions {
    private static final Map<String, List<Overload>> BY_NAME = Stream.of(
                    ComparisonFunctions.all(),
                    IntegerFunctions.all(),
                    FloatFunctions.all(),
                    NumericFunctions.all(),
                    DateArithmetic.all(),
                    ArrayFunctions.all(),
                    ArraySearches.all(),
                    JsonFunctions.all(),
                    JsonbFunctions.all(),
                    Series.all(),
                    TextFunctions.all())
            .flatMap(List::stream)
            .collect(Collectors.groupingBy(Overload::name, Collectors.toUnmodifiableList()));

    private Functions() {}

    public static List<Overload> named(String name) {
        return BY_NAME.getOrDefault(name, List.of());
    }

    public static Set<String> names() {
        return Collections.unmodifiableSet(BY_NAME.keySet());
    }

    /** The name under which the table has the rows of a function that returns a set, as one array. */
    public static String asArray(String setFunction) {
        return setFunction + "[]";
    }

    /** Calls the overload that takes exactly these operands. */
    public static Expression call(String name, Expression... operands) {

        Overload function = named(name).stream()
                .filter(overload -> overload.signature().admits(List.of(operands)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no function " + name + List.of(operands)));
        return new Expression.Call(function, List.of(operands));
    }

    static LockstepException divisionByZero() {
        return ErrorCode.DIVISION_BY_ZERO.error("division by zero");
    }

    static LockstepException invalid(String message) {
        return ErrorCode.VALUE_INVALID.error(message);
    }
}
