package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.block.Batch;
import dev.lockstep.operators.internal.block.Block;
import dev.lockstep.operators.internal.block.LongBlock;
import dev.lockstep.operators.internal.plan.AggregateCall;
import dev.lockstep.operators.internal.plan.AggregateFunction;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.transaction.internal.NodeState;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One group of an aggregate, decoded: its grouping values with their copies, and an accumulator for each call. */
public final class Group {
    private static final byte[] NO_BYTES = {};
    /** What {@code count(*)} counts: a value that is never null. */
    private static final Block ANY_ROW = new LongBlock(1);

    /** What all groups of one aggregate share. */
    public static final class Shape {
        final NodeState state;
        final KeyWriter keys = new KeyWriter();
        final RowWriter cells = new RowWriter();
        private final Plan.Aggregate plan;
        private final List<Type> resultTypes;

        public Shape(Plan.Aggregate plan, NodeState state) {
            this.plan = plan;
            this.state = state;
            this.resultTypes =
                    plan.types().subList(plan.groupBy().size(), plan.types().size());
        }

        private Accumulator accumulator(byte[] group, int index) {
            AggregateCall call = plan.calls().get(index);
            Kind result = resultTypes.get(index).kind();
            boolean average = call.function() == AggregateFunction.AVG;
            Accumulator plain = switch (call.function()) {
                case COUNT -> new Count();
                case SUM, AVG ->
                    result.layout() == Layout.DOUBLE ? new FloatSum(average, result) : new ExactSum(average, result);
                case MIN, MAX ->
                    new Extreme(call.function() == AggregateFunction.MIN, new ValueSet(this, group, index));
            };
            return call.distinct() && !(plain instanceof Extreme)
                    ? new DistinctValues(plain, new ValueSet(this, group, index))
                    : plain;
        }
    }

    /** A group's row, or the error that computing it raised, or neither if the group is empty. */
    @SuppressWarnings("ArrayRecordComponent") // The row is never modified, and is compared by its bytes.
    public record Result(byte @Nullable [] row, @Nullable LockstepException error) {
        static final Result ABSENT = new Result(null, null);

        public boolean isSameRowAs(Result other) {
            return row != null && Arrays.equals(row, other.row);
        }
    }

    private final Shape shape;
    private final byte[] key;
    private final Variants rows;
    private final Accumulator[] accumulators;
    private Result published = Result.ABSENT;
    private boolean changed;

    private Group(Shape shape, byte[] key, @Nullable ByteSource stored) {
        this.shape = shape;
        this.key = key;
        this.rows = stored == null ? new Variants() : Variants.read(stored);
        this.accumulators = new Accumulator[shape.plan.calls().size()];
        for (int i = 0; i < accumulators.length; i++) {
            accumulators[i] = shape.accumulator(key, i);
            if (stored != null) {
                accumulators[i].load(stored);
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
        for (int i = 0; i < accumulators.length; i++) {
            OptionalInt argument = shape.plan.calls().get(i).argument();
            if (argument.isEmpty()) {
                accumulators[i].add(ANY_ROW, 0, weight);
            } else if (!batch.column(argument.getAsInt()).isNull(row)) {
                accumulators[i].add(batch.column(argument.getAsInt()), row, weight);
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
        for (int i = 0; i < accumulators.length; i++) {
            try {
                accumulators[i].writeResult(row);
            } catch (LockstepException e) {
                row.finish();
                if (e.code() != ErrorCode.VALUE_OUT_OF_RANGE) {
                    throw e;
                }
                return new Result(
                        null,
                        e.with(
                                Fact.EXPRESSION,
                                shape.plan
                                        .calls()
                                        .get(i)
                                        .text(shape.plan.input().labels())));
            }
        }
        return new Result(row.finish(), null);
    }

    public void save() {
        if (rows.chosen() == null) {
            shape.state.remove(key, NO_BYTES);
            return;
        }
        ByteSink record = rows.write(new ByteSink());
        for (Accumulator accumulator : accumulators) {
            accumulator.save(record);
        }
        shape.state.set(key, NO_BYTES, record.take());
    }
}
