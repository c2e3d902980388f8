package dev.lockstep.operators.internal.plan;

import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.OptionalInt;

/** An aggregate of one input column, or of the rows themselves in {@code count(*)}. */
public record AggregateCall(AggregateFunction function, OptionalInt argument, boolean distinct) {
    public static final AggregateCall COUNT_ROWS =
            new AggregateCall(AggregateFunction.COUNT, OptionalInt.empty(), false);

    public Type type(List<Type> inputTypes) {
        return argument.isEmpty()
                ? Type.BIGINT
                : Type.of(function.resultFor(inputTypes.get(argument.getAsInt()).kind())
                        .orElseThrow());
    }

    public String text(List<String> inputLabels) {
        String operand = argument.isEmpty() ? "*" : inputLabels.get(argument.getAsInt());
        return function.sqlName() + "(" + (distinct ? "DISTINCT " : "") + operand + ")";
    }
}
