package dev.lockstep.plan.internal;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.internal.type.Type;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** A plan that passes on rows of its input with all their columns, and may add columns after them. */
public sealed interface PassThrough extends PlanNode
        permits PlanNode.Filter,
                PassThrough.Shared,
                PassThrough.Unnest,
                PassThrough.Repeat,
                PassThrough.Copies,
                PassThrough.TopK,
                PassThrough.Window,
                PassThrough.Threshold,
                PassThrough.Unique {
    PlanNode input();

    /** The same operator over an input whose columns have moved. */
    PassThrough over(PlanNode newInput, IntUnaryOperator newIndex);

    /** The input's columns that the operator itself reads. */
    default BitSet columnsRead() {
        BitSet read = new BitSet();
        PassThrough unused = over(input(), column -> {
            read.set(column);
            return column;
        });
        return read;
    }

    @Override
    default List<PlanNode> inputs() {
        return List.of(input());
    }

    @Override
    default PlanNode withInputs(List<PlanNode> newInputs) {
        return over(newInputs.get(0), IntUnaryOperator.identity());
    }

    @Override
    default List<Type> types() {
        return input().types();
    }

    @Override
    default List<String> labels() {
        return input().labels();
    }

    /** A plan that stands in several places under one number, and is computed once. */
    record Shared(PlanNode input, int number) implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Shared(newInput, number);
        }
    }

    /** A row for each place in the longest of some arrays, with each array's element or null, and the place. */
    record Unnest(PlanNode input, List<Integer> arrays) implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Unnest(newInput, Lists.renumber(arrays, newIndex));
        }

        @Override
        public List<Type> types() {
            List<Type> types = input.types();
            return Lists.concat(
                    types,
                    Lists.plus(Lists.map(arrays, array -> types.get(array).element()), Type.BIGINT));
        }

        @Override
        public List<String> labels() {
            List<String> names = input.labels();
            return Lists.concat(
                    names, Lists.plus(Lists.map(arrays, array -> "unnest(" + names.get(array) + ")"), "ordinality"));
        }
    }

    /** Each row as many times as one of its columns says, which is positive. */
    record Repeat(PlanNode input, int times) implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Repeat(newInput, newIndex.applyAsInt(times));
        }
    }

    /**
     * Numbers the copies of each row from 1, so that no two rows are the same.
     *
     * @param columns all that the plans above will read
     */
    record Copies(PlanNode input, List<Integer> columns) implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Copies(newInput, Lists.renumber(columns, newIndex));
        }

        @Override
        public List<Type> types() {
            return Lists.plus(input.types(), Type.BIGINT);
        }

        @Override
        public List<String> labels() {
            return Lists.plus(input.labels(), "copy");
        }
    }

    /** The first so many rows of each partition, at least one, or with {@code skips} all but those. */
    record TopK(PlanNode input, List<Integer> partition, List<SortKey> order, long count, boolean skips)
            implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new TopK(
                    newInput, Lists.renumber(partition, newIndex), SortKey.renumber(order, newIndex), count, skips);
        }
    }

    /**
     * Each row with some calls over its frame.
     *
     * @param order rows that are equal on it are peers
     * @param ties tells any two peers apart
     */
    record Window(
            PlanNode input,
            List<Integer> partition,
            List<SortKey> order,
            List<SortKey> ties,
            Frame frame,
            List<WindowCall> calls)
            implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Window(
                    newInput,
                    Lists.renumber(partition, newIndex),
                    SortKey.renumber(order, newIndex),
                    SortKey.renumber(ties, newIndex),
                    frame.renumber(newIndex),
                    Lists.map(calls, call -> call.renumber(newIndex)));
        }

        public Window with(List<WindowCall> newCalls) {
            return new Window(input, partition, order, ties, frame, newCalls);
        }

        @Override
        public List<Type> types() {
            List<Type> types = input.types();
            return Lists.concat(types, Lists.map(calls, call -> call.type(types)));
        }

        @Override
        public List<String> labels() {
            List<String> names = input.labels();
            return Lists.concat(names, Lists.map(calls, call -> call.text(names)));
        }
    }

    /**
     * The rows in which a column compares so with a bound that all rows share, and that may move.
     *
     * @param source has at most one row
     * @param bound over that row. An error in it counts only while the input has rows.
     */
    record Threshold(PlanNode input, int column, Comparison comparison, PlanNode source, Expression bound)
            implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Threshold(newInput, newIndex.applyAsInt(column), comparison, source, bound);
        }

        @Override
        public List<PlanNode> inputs() {
            return List.of(input, source);
        }

        @Override
        public PlanNode withInputs(List<PlanNode> newInputs) {
            return new Threshold(newInputs.get(0), column, comparison, newInputs.get(1), bound);
        }
    }

    /** All rows, and an error if two agree on these columns. */
    record Unique(PlanNode input, List<Integer> key, List<String> names) implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Unique(newInput, Lists.renumber(key, newIndex), names);
        }
    }
}
