package dev.lockstep.sql.internal.binder.call;

import static java.util.Objects.requireNonNull;

import dev.lockstep.plan.internal.AggregateFunction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The names that SQL's own functions have, beside those in the table of scalar functions. */
public final class BuiltInNames {
    public static final Set<String> WINDOW_FUNCTIONS = Set.of(
            "row_number",
            "rank",
            "dense_rank",
            "percent_rank",
            "cume_dist",
            "ntile",
            "lag",
            "lead",
            "first_value",
            "last_value",
            "nth_value");

    /** The calls that the parser or the binder turns into something else. */
    private static final Set<String> SPECIAL_FORMS = Set.of(
            "grouping",
            "row_to_json",
            "trim",
            "extract",
            "row",
            "exists",
            "array",
            "cast",
            "now",
            "transaction_timestamp",
            "current_timestamp",
            "localtimestamp",
            "current_date");

    private static final Map<String, AggregateFunction> AGGREGATES = byName();

    private BuiltInNames() {}

    private static Map<String, AggregateFunction> byName() {
        Map<String, AggregateFunction> names = new TreeMap<>(Map.of(
                "every",
                AggregateFunction.BOOL_AND,
                "variance",
                AggregateFunction.VAR_SAMP,
                "stddev",
                AggregateFunction.STDDEV_SAMP));
        Stream.of(AggregateFunction.values()).forEach(function -> names.put(function.sqlName(), function));
        return names;
    }

    /**
     * Whether a name means anything to SQL as a function, even one that is refused. No user may register such a name, but a
     * stored view keeps the Java function that it has, even if a later release takes the name.
     */
    public static boolean contains(String name) {
        return SPECIAL_FORMS.contains(name)
                || WINDOW_FUNCTIONS.contains(name)
                || isAggregate(name)
                || FunctionResolution.isBuiltIn(name);
    }

    public static boolean isAggregate(String name) {
        return AGGREGATES.containsKey(name);
    }

    public static AggregateFunction aggregate(String name) {
        return requireNonNull(AGGREGATES.get(name));
    }

    public static List<String> aggregateNames() {
        return List.copyOf(AGGREGATES.keySet());
    }
}
