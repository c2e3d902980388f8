package dev.lockstep.plan.internal;

import dev.lockstep.format.internal.type.Type;

/** What an aggregate call computes: a built-in aggregate, or a user's. */
public sealed interface Aggregator permits AggregateFunction, UserAggregate {
    String sqlName();

    /** The result's type, given the first argument's. */
    Type resultFor(Type argument);

    /** Whether its result holds all its values, in an order. */
    default boolean collects() {
        return false;
    }

    default boolean isExtreme() {
        return false;
    }

    /** Whether some value could make it raise an error other than an overflow. */
    boolean rejectsSomeValues();

    /** Whether its result can be null for a group that has a value. */
    boolean canGiveNull();
}
