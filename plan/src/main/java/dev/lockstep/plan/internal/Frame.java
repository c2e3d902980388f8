package dev.lockstep.plan.internal;

import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * The rows of a partition that a window's calls see from one row. A frame that runs to the partition's end is planned as
 * one from its start, in the reverse order.
 *
 * @param countsPeers whether a step leads to the next group of peers, or else to the next row
 * @param start is absent for the start of the partition
 * @param reversed whether the query's own order is the reverse of the window's
 */
public record Frame(boolean countsPeers, Optional<Edge> start, Edge end, boolean reversed) {

    public sealed interface Edge {}

    /** So many steps after the row, or before it if negative. */
    public record Steps(long count) implements Edge {}

    /** Where the window's one sort key has the value that a column of the row holds. */
    public record Value(int column) implements Edge {}

    public Frame renumber(IntUnaryOperator newIndex) {
        UnaryOperator<Edge> move =
                edge -> edge instanceof Value value ? new Value(newIndex.applyAsInt(value.column)) : edge;
        return new Frame(countsPeers, start.map(move), move.apply(end), reversed);
    }

    String text(List<String> labels) {
        return (countsPeers ? "peers" : "rows") + " from "
                + start.map(edge -> text(edge, labels)).orElse("the first") + " to " + text(end, labels);
    }

    private static String text(Edge edge, List<String> labels) {
        if (edge instanceof Steps steps) {
            return steps.count == 0 ? "this" : Math.abs(steps.count) + (steps.count < 0 ? " before" : " after");
        }
        return labels.get(((Value) edge).column);
    }
}
