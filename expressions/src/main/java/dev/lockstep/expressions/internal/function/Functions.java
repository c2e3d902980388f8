package dev.lockstep.expressions.internal.function;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.function.array.ArrayFunctions;
import dev.lockstep.expressions.internal.function.array.ArraySearches;
import dev.lockstep.expressions.internal.function.array.SeriesFunctions;
import dev.lockstep.expressions.internal.function.comparison.ComparisonFunctions;
import dev.lockstep.expressions.internal.function.datetime.DateArithmetic;
import dev.lockstep.expressions.internal.function.datetime.DateFieldFunctions;
import dev.lockstep.expressions.internal.function.datetime.DateFunctions;
import dev.lockstep.expressions.internal.function.datetime.TemplateFunctions;
import dev.lockstep.expressions.internal.function.json.JsonFunctions;
import dev.lockstep.expressions.internal.function.json.JsonbFunctions;
import dev.lockstep.expressions.internal.function.number.FloatFunctions;
import dev.lockstep.expressions.internal.function.number.FloatMath;
import dev.lockstep.expressions.internal.function.number.IntegerFunctions;
import dev.lockstep.expressions.internal.function.number.NumericFunctions;
import dev.lockstep.expressions.internal.function.number.NumericMath;
import dev.lockstep.expressions.internal.function.string.ByteFunctions;
import dev.lockstep.expressions.internal.function.string.PatternOperators;
import dev.lockstep.expressions.internal.function.string.RegexFunctions;
import dev.lockstep.expressions.internal.function.string.TextFunctions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The table of SQL functions and operators. An operator's name is its symbol or its keyword in capitals. */
public final class Functions {
    /** The other spellings of a name, for all its overloads. */
    private static final Map<String, List<String>> SYNONYMS = Map.of(
            "abs", List.of("@"),
            "ceil", List.of("ceiling"),
            "power", List.of("pow", "^"),
            "%", List.of("mod"));

    private static final Map<String, List<Overload>> BY_NAME = Stream.of(
                    ComparisonFunctions.all(),
                    IntegerFunctions.all(),
                    FloatFunctions.all(),
                    NumericFunctions.all(),
                    FloatMath.all(),
                    NumericMath.all(),
                    DateArithmetic.all(),
                    ArrayFunctions.all(),
                    ArraySearches.all(),
                    JsonFunctions.all(),
                    JsonbFunctions.all(),
                    SeriesFunctions.all(),
                    DateFunctions.all(),
                    DateFieldFunctions.all(),
                    TemplateFunctions.all(),
                    ByteFunctions.all(),
                    PatternOperators.all(),
                    RegexFunctions.all(),
                    TextFunctions.all())
            .flatMap(List::stream)
            .flatMap(Functions::withSynonyms)
            .collect(Collectors.groupingBy(Overload::name, Collectors.toUnmodifiableList()));

    private Functions() {}

    public static List<Overload> named(String name) {
        return BY_NAME.getOrDefault(name, List.of());
    }

    public static Set<String> names() {
        return Collections.unmodifiableSet(BY_NAME.keySet());
    }

    /** Calls the overload that takes exactly these operands. */
    public static Expression call(String name, Expression... operands) {

        Overload function = named(name).stream()
                .filter(overload -> overload.signature().admits(List.of(operands)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no function " + name + List.of(operands)));
        return new Expression.Call(function, List.of(operands));
    }

    private static Stream<Overload> withSynonyms(Overload overload) {
        return Stream.concat(
                Stream.of(overload),
                SYNONYMS.getOrDefault(overload.name(), List.of()).stream().map(overload::named));
    }
}
