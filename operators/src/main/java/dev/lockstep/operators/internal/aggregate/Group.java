package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.SortKeys;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.NodeState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One group of an aggregate, decoded: its grouping values with their copies, and a total for each call. */
public final class Group {
    private static final byte[] NO_BYTES = {};
    private static final int NONE = -1;

    /** What all groups of one aggregate share. */
    public static final class Shape {
        final NodeState state;
        final KeyWriter keys = new KeyWriter();
        final RowWriter cells = new RowWriter();
        final SortKeys sortKeys = new SortKeys();
        final List<Type> inputTypes;
        private final PlanNode.Aggregate plan;
        private final IntFunction<String> callText;

        /**
         * For each call, the column that is null in the rows to skip, and the column of its first argument, or {@link
         * #NONE}.
         */
        private final int[] gates;

        private final int[] arguments;

        public Shape(PlanNode.Aggregate plan, NodeState state) {
            this.plan = plan;
            this.state = state;
            this.gates = plan.calls().stream()
                    .mapToInt(call -> call.gate().orElse(NONE))
                    .toArray();
            this.arguments = plan.calls().stream()
                    .mapToInt(call ->
                            call.arguments().isEmpty() ? NONE : call.arguments().get(0))
                    .toArray();
            this.inputTypes = plan.input().types();
            this.callText = call -> plan.calls().get(call).text(plan.input().labels());
        }

        private Total total(byte[] group, int index) {
            AggregateCall call = plan.calls().get(index);
            if (call.function().collects()) {
                return new CollectingTotal(this, group, index, call);
            } else if (call.function().isExtreme()) {
                return new MinMax(
                        call.function() == AggregateFunction.MIN, new ValueSet(this, group, index, call.collation()));
            }
            Accumulator plain = Accumulator.invertible(call, inputTypes);
            return call.distinct()
                    ? new DistinctValues(plain, new ValueSet(this, group, index, call.collation()))
                    : plain;
        }
    }

    /** A group's row, or the error that computing it raised, or neither if the group is empty. */
    @SuppressWarnings("ArrayRecordComponent") // The row is never modified, and is compared by its bytes.
    public record Result(byte @Nullable [] row, @Nullable LockstepException error) {
        static final Result ABSENT = new Result(null, null);

        public int bytes() {
            return row == null ? 0 : row.length;
        }

        public boolean isSameRowAs(Result other) {
            return row != null && Arrays.equals(row, other.row);
        }
    }

    private final Shape shape;
    private final byte[] key;
    private final ValueForms rows;
    private final List<Total> totals;
    private Result published = Result.ABSENT;
    private boolean changed;

    private Group(Shape shape, byte[] key, @Nullable ByteSource stored) {
        this.shape = shape;
        this.key = key;
        this.rows = stored == null ? new ValueForms() : ValueForms.read(stored);
        this.totals = new ArrayList<>(shape.plan.calls().size());
        for (int i = 0; i < shape.plan.calls().size(); i++) {
            totals.add(shape.total(key, i));
            if (stored != null) {
                totals.get(i).load(stored);
            }
        }
    }

    /** The group as the state has it, whose result is already published. */
    public static Group load(Shape shape, byte[] key) {
        Group group = shape.state.loadOrCreate(
                key, NO_BYTES, stored -> new Group(shape, key, stored), () -> new Group(shape, key, null));
        group.publish();
        return group;
    }

    /** The one group of an ungrouped aggregate, before its first result. */
    public static Group unpublished(Shape shape) {
        Group group = new Group(shape, NO_BYTES, null);
        group.changed = true;
        return group;
    }

    /** Takes copies of an input row, whose grouping values are {@code cells}. */
    public void add(byte[] cells, Batch batch, int row, long weight) {
        rows.add(cells, weight);
        for (int i = 0; i < shape.gates.length; i++) {
            if (shape.gates[i] != NONE && batch.column(shape.gates[i]).isNull(row)) {
                continue;
            }
            Total total = totals.get(i);
            if (total instanceof CollectingTotal collected) {
                collected.add(batch, row, weight);
            } else if (shape.arguments[i] == NONE) {
                ((Accumulator) total).add(Accumulator.ANY_ROW, 0, weight);
            } else {
                ((Accumulator) total).add(batch.column(shape.arguments[i]), row, weight);
            }
        }
        changed = true;
    }

    public byte[] key() {
        return key;
    }

    /** The grouping values, or null while the group has no rows. */
    public byte @Nullable [] cells() {
        return rows.chosen();
    }

    /** Whether it took rows since it last published. */
    public boolean isChanged() {
        return changed;
    }

    public Result published() {
        return published;
    }

    public Result publish() {
        byte[] cells = shape.plan.groupBy().isEmpty() ? NO_BYTES : rows.chosen();
        published = cells == null ? Result.ABSENT : result(cells);
        changed = false;
        return published;
    }

    private Result result(byte[] cells) {
        RowWriter row = shape.cells;
        row.putCells(cells, 0, cells.length);
        LockstepException error = Total.writeResults(totals, row, shape.callText);
        return error == null ? new Result(row.finish(), null) : new Result(null, error);
    }

    public void save() {
        if (rows.chosen() == null) {
            shape.state.remove(key, NO_BYTES);
            return;
        }
        ByteSink record = rows.write(new ByteSink());
        for (Total total : totals) {
            total.save(record);
        }
        shape.state.set(key, NO_BYTES, record.take());
    }
}
