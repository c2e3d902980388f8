package dev.lockstep.operators.internal.plan;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;

/** The aggregates. All of them skip nulls, so FILTER is an argument that is null where the filter is not true. */
public enum AggregateFunction {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX;

    /** PostgreSQL's result type, or nothing if it has no such aggregate. */
    public Optional<Kind> resultFor(Kind argument) {
        return switch (this) {
            case COUNT -> Optional.of(Kind.BIGINT);
            case SUM -> argument.isNumber() ? Optional.of(sumOf(argument)) : Optional.empty();
            case AVG ->
                argument.isNumber()
                        ? Optional.of(argument.layout() == Layout.DOUBLE ? Kind.DOUBLE : Kind.NUMERIC)
                        : Optional.empty();
            case MIN, MAX ->
                EnumSet.of(Kind.BOOLEAN, Kind.UUID, Kind.BYTEA, Kind.OTHER).contains(argument)
                        ? Optional.empty()
                        : Optional.of(argument);
        };
    }

    private static Kind sumOf(Kind argument) {
        return argument == Kind.BIGINT ? Kind.NUMERIC : argument.isInteger() ? Kind.BIGINT : argument;
    }

    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
