package dev.lockstep.plan.internal;

import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * An aggregate of some input columns, or of the rows themselves in {@code count(*)}.
 *
 * @param gate the column that is null in the rows to skip. Most aggregates skip a null first argument.
 * @param order that of a collection. Rows that tie on it go by their arguments.
 * @param collation by which an extreme or DISTINCT compares its arguments
 */
public record AggregateCall(
        Aggregator function,
        List<Integer> arguments,
        OptionalInt gate,
        boolean distinct,
        List<SortKey> order,
        TextOrder collation)
        implements WindowCall {
    public static final AggregateCall COUNT_ROWS = new AggregateCall(
            AggregateFunction.COUNT, List.of(), OptionalInt.empty(), false, List.of(), TextOrder.CODE_POINT);

    /** An aggregate of the values of a column that are not null. */
    public static AggregateCall of(Aggregator function, int argument) {
        return new AggregateCall(
                function, List.of(argument), OptionalInt.of(argument), false, List.of(), TextOrder.CODE_POINT);
    }

    /** The same call with further sort keys, if the order of its rows shows in its result. */
    public AggregateCall thenBy(Supplier<List<SortKey>> keys) {
        return function.collects() && !distinct
                ? new AggregateCall(
                        function,
                        arguments,
                        gate,
                        false,
                        SortKey.withoutRepeats(Lists.concat(order, keys.get())),
                        collation)
                : this;
    }

    @Override
    public Type type(List<Type> inputTypes) {
        return arguments.isEmpty() ? Type.BIGINT : function.resultFor(inputTypes.get(arguments.get(0)));
    }

    @Override
    public String text(List<String> inputLabels) {
        String operands = arguments.isEmpty() ? "*" : String.join(", ", Lists.pick(inputLabels, arguments));
        boolean isFiltered = gate.isPresent() && !arguments.contains(gate.getAsInt());
        return function.sqlName() + "(" + (distinct ? "DISTINCT " : "") + operands
                + (collation.isCodePoint() ? "" : " COLLATE \"" + collation.name() + "\"")
                + (order.isEmpty() ? "" : " ORDER BY " + SortKey.text(order, inputLabels)) + ")"
                + (isFiltered ? " FILTER (" + inputLabels.get(gate.getAsInt()) + ")" : "");
    }

    @Override
    public AggregateCall renumber(IntUnaryOperator newIndex) {
        return new AggregateCall(
                function,
                Lists.renumber(arguments, newIndex),
                gate.stream().map(newIndex).findFirst(),
                distinct,
                SortKey.renumber(order, newIndex),
                collation);
    }
}
