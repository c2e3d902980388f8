package dev.lockstep.plan.internal;

import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.Locale;
import java.util.function.IntUnaryOperator;

/** What a window computes from a frame. SQL's other window functions are expressions over these. */
public sealed interface WindowCall permits AggregateCall, WindowCall.Ranking, WindowCall.Pick {
    Type type(List<Type> inputTypes);

    String text(List<String> inputLabels);

    WindowCall renumber(IntUnaryOperator newIndex);

    /** Their frame holds the rows from the first to this one. */
    enum Ranking implements WindowCall {
        ROW_NUMBER,
        RANK,
        DENSE_RANK;

        @Override
        public Type type(List<Type> inputTypes) {
            return Type.BIGINT;
        }

        @Override
        public String text(List<String> inputLabels) {
            return name().toLowerCase(Locale.ROOT) + "()";
        }

        @Override
        public WindowCall renumber(IntUnaryOperator newIndex) {
            return this;
        }
    }

    /** A column of the frame's nth row, counting from 1 at either end, or null if it has fewer. */
    record Pick(int column, long nth, boolean fromEnd) implements WindowCall {
        @Override
        public Type type(List<Type> inputTypes) {
            return inputTypes.get(column).plain();
        }

        @Override
        public String text(List<String> inputLabels) {
            return (fromEnd ? "last(" : "first(") + inputLabels.get(column) + (nth == 1 ? "" : ", " + nth) + ")";
        }

        @Override
        public WindowCall renumber(IntUnaryOperator newIndex) {
            return new Pick(newIndex.applyAsInt(column), nth, fromEnd);
        }
    }
}
