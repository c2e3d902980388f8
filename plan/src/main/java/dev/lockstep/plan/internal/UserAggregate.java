package dev.lockstep.plan.internal;

import dev.lockstep.expressions.internal.UserCalls;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.function.RegisteredFunction;

/** A user's aggregate. Its call has one argument, into which several are {@linkplain UserCalls#pack packed}. */
public record UserAggregate(RegisteredFunction function) implements Aggregator {
    public boolean isPacked() {
        return function.declaration().parameters().size() > 1;
    }

    @Override
    public String sqlName() {
        return function.declaration().name();
    }

    @Override
    public Type resultFor(Type argument) {
        return function.declaration().resultType();
    }

    @Override
    public boolean rejectsSomeValues() {
        return true;
    }

    @Override
    public boolean canGiveNull() {
        return true;
    }
}
