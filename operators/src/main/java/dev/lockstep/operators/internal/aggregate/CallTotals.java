package dev.lockstep.operators.internal.aggregate;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One call's total for each group of a {@link GroupTable}, by the group's number. Those that {@linkplain FlatAccumulator fit} lie in
 * one array, where they cost one cache miss and nothing to collect. Any other is an object.
 */
final class CallTotals {
    private static final int NONE = -1;
    private static final int OBJECT_BYTES = 128;

    /** An exact sum with a second scale, or with an overflow. */
    private static final int OUTGROWN_BYTES = 192;

    private static final byte[] ANY_GROUP = {};

    private final AggregateContext context;
    private final int index;
    private final AggregateCall call;
    private final IntConsumer growth;

    /** The column that is null in the rows to skip, and that of the first argument, or {@link #NONE}. */
    private final int gate;

    private final int argument;
    private final int width;

    /** Stands for one flat total at a time. It is null if the call has none. */
    private @Nullable FlatAccumulator flat;

    private long[] words = {};
    private @Nullable Total[] objects = {};
    private boolean hasObjects;

    /** @param growth is given the bytes that a group takes beyond {@link #bytesPerGroup} */
    CallTotals(AggregateContext context, int index, AggregateCall call, IntConsumer growth) {
        this.context = context;
        this.index = index;
        this.call = call;
        this.growth = growth;
        this.gate = call.gate().orElse(NONE);
        this.argument = call.arguments().isEmpty() ? NONE : call.arguments().get(0);
        this.flat = newTotal(ANY_GROUP) instanceof FlatAccumulator accumulator ? accumulator : null;
        this.width = flat == null ? 0 : flat.words();
    }

    private Total newTotal(byte[] key) {
        if (call.function().collects()) {
            return new CollectingTotal(context, key, index, call);
        } else if (call.function().isExtreme()) {
            return new MinMax(
                    call.function() == AggregateFunction.MIN, new ValueSet(context, key, index, call.collation()));
        }
        Accumulator plain = Accumulator.invertible(call, context.inputTypes);
        return call.distinct() ? new DistinctValues(plain, new ValueSet(context, key, index, call.collation())) : plain;
    }

    int bytesPerGroup() {
        return flat == null ? OBJECT_BYTES : (width + 1) * Long.BYTES;
    }

    void grow(int groups) {
        words = Arrays.copyOf(words, groups * width);
        objects = Arrays.copyOf(objects, groups);
    }

    /** Starts a new group's total, from its record if it has one. */
    void open(int group, byte[] key, @Nullable ByteSource stored) {
        if (flat == null) {
            keep(group, newTotal(key));
        }
        if (stored != null) {
            of(group).load(stored);
            if (flat != null && !flat.pack(words, group * width)) {
                keepAsObject(group, flat);
            }
        }
    }

    void add(int group, Batch batch, int row, long weight) {
        if (gate != NONE && batch.column(gate).isNull(row)) {
            return;
        }
        Total total = objectOf(group);
        if (total instanceof CollectingTotal collected) {
            collected.add(batch, row, weight);
            return;
        }
        Block values = argument == NONE ? Accumulator.ANY_ROW : batch.column(argument);
        if (total == null) {
            if (requireNonNull(flat).addFlat(words, group * width, values, row, weight)) {
                return;
            }
            total = of(group);
            keepAsObject(group, total);
        }
        ((Accumulator) total).add(values, argument == NONE ? 0 : row, weight);
    }

    /** A group's total, to be read before the next call. */
    Total of(int group) {
        Total object = objectOf(group);
        if (object != null) {
            return object;
        }
        requireNonNull(flat).unpack(words, group * width);
        return flat;
    }

    private @Nullable Total objectOf(int group) {
        return hasObjects ? objects[group] : null;
    }

    /** Gives a group that has outgrown the array the accumulator which stands for it. */
    private void keepAsObject(int group, Total unpacked) {
        keep(group, unpacked);
        growth.accept(OUTGROWN_BYTES);
        flat = (FlatAccumulator) newTotal(ANY_GROUP);
    }

    private void keep(int group, Total total) {
        objects[group] = total;
        hasObjects = true;
    }

    /** Reads a group's flat total into the processor's cache. */
    int touch(int group) {
        return width == 0 ? 0 : (int) words[group * width];
    }

    void clear(int groups) {
        Arrays.fill(words, 0, groups * width, 0);
        Arrays.fill(objects, 0, groups, null);
        hasObjects = false;
    }
}
