package dev.lockstep.plan.internal;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Type;
import java.util.Locale;

/** The built-in aggregates. */
public enum AggregateFunction implements Aggregator {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    BOOL_AND,
    BOOL_OR,
    VAR_SAMP,
    VAR_POP,
    STDDEV_SAMP,
    STDDEV_POP,
    STRING_AGG,
    ARRAY_AGG,
    JSONB_AGG,
    JSONB_OBJECT_AGG,
    JSON_AGG,
    JSON_OBJECT_AGG;

    /** As in PostgreSQL. */
    @Override
    public Type resultFor(Type argument) {
        Kind kind = argument.kind();
        return switch (this) {
            case COUNT -> Type.BIGINT;
            case SUM -> kind == Kind.BIGINT ? Type.NUMERIC : kind.isInteger() ? Type.BIGINT : argument.plain();
            case AVG, VAR_SAMP, VAR_POP, STDDEV_SAMP, STDDEV_POP ->
                kind == Kind.INTERVAL ? Type.INTERVAL : kind.layout() == Layout.DOUBLE ? Type.DOUBLE : Type.NUMERIC;
            case MIN, MAX, BOOL_AND, BOOL_OR, STRING_AGG -> argument.plain();
            case ARRAY_AGG -> Type.arrayOf(argument.plain());
            case JSONB_AGG, JSONB_OBJECT_AGG -> Type.JSONB;
            case JSON_AGG, JSON_OBJECT_AGG -> Type.of(Kind.JSON);
        };
    }

    @Override
    public boolean collects() {
        return compareTo(STRING_AGG) >= 0;
    }

    @Override
    public boolean isExtreme() {
        return this == MIN || this == MAX;
    }

    /** Whether its first argument is a key of a JSON object, which must not be null. */
    public boolean rejectsNullKeys() {
        return this == JSONB_OBJECT_AGG || this == JSON_OBJECT_AGG;
    }

    @Override
    public boolean rejectsSomeValues() {
        return rejectsNullKeys();
    }

    /** A sample's variance needs two values. */
    @Override
    public boolean canGiveNull() {
        return this == VAR_SAMP || this == STDDEV_SAMP;
    }

    public boolean skipsNulls() {
        return !collects() || this == STRING_AGG;
    }

    @Override
    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
