package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.HashIndex;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.NodeState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The groups that an aggregate has loaded, each under a number, with its totals and the result that it last published. They lie
 * in parallel arrays, so that the misses of one group overlap, and the garbage collector has little to copy.
 *
 * <p>A group's record in the state is its {@link ValueForms}, and then each call's total.
 */
final class GroupTable implements HashIndex.Entries {
    private static final byte[] NO_BYTES = {};
    private static final int FIRST_CAPACITY = 4;
    private static final int OVERHEAD_BYTES = 128;

    /** Fewer groups stay in the processor's cache. */
    private static final int FEWEST_TO_PREFETCH = 512;

    private final AggregateContext context;
    private final boolean isUngrouped;
    private final IntFunction<String> callText;
    private final GroupingValues values;
    private final CallTotals[] calls;
    private final List<Total> totalsInHand = new ArrayList<>();
    private final HashIndex byKey = new HashIndex(this);
    private final ByteSink record = new ByteSink();
    private final int bytesPerGroup;

    private byte[][] keys = {};

    // A group's result is its row, or the error that computing it raised, or neither if the group is empty.
    private byte[] @Nullable [] rows = {};
    private @Nullable LockstepException[] errors = {};

    private long bytes;
    private byte @Nullable [] lastKey;
    private int lastGroup;

    GroupTable(PlanNode.Aggregate plan, NodeState state) {
        int[] groupBy = RowCursor.indexes(plan.groupBy());
        boolean haveVariants = !plan.collations().isEmpty()
                || plan.types().stream()
                        .limit(groupBy.length)
                        .anyMatch(type -> type.layout().hasVariants());
        context = new AggregateContext(state, plan.input().types());
        isUngrouped = groupBy.length == 0;
        callText = call -> plan.calls().get(call).text(plan.input().labels());
        values = new GroupingValues(groupBy, haveVariants);
        calls = new CallTotals[plan.calls().size()];
        int perGroup = haveVariants ? 2 * OVERHEAD_BYTES : OVERHEAD_BYTES;
        for (int i = 0; i < calls.length; i++) {
            calls[i] = new CallTotals(context, i, plan.calls().get(i), more -> bytes += more);
            perGroup += calls[i].bytesPerGroup();
        }
        bytesPerGroup = perGroup;
    }

    /** About how much memory the groups take. */
    long bytes() {
        return bytes;
    }

    /** Says that some keys are about to be loaded. */
    void prefetch(List<byte[]> upcoming) {
        if (byKey.size() >= FEWEST_TO_PREFETCH
                && byKey.prefetch(HashIndex.hashes(upcoming)) < upcoming.size() * 7 / 8) {
            context.state.prefetchValues(upcoming);
        }
    }

    /** The number of a key's group. One that comes from the state has published its result. */
    int load(byte[] key) {
        if (key == lastKey) {
            return lastGroup;
        }
        int group = (int) byKey.find(key);
        if (group == HashIndex.NOWHERE) {
            byte[] stored = context.state.get(key, NO_BYTES);
            group = open(key, stored == null ? null : new ByteSource(stored));
            computeResult(group);
        }
        lastKey = key;
        lastGroup = group;
        return group;
    }

    /** The one group of an ungrouped aggregate, before its first result. */
    int openUnpublished() {
        return open(NO_BYTES, null);
    }

    private int open(byte[] key, @Nullable ByteSource stored) {
        int group = byKey.size();
        if (group == keys.length) {
            grow(Math.max(FIRST_CAPACITY, 2 * group));
        }
        keys[group] = key;
        byKey.add(HashIndex.hash(key), group);
        values.open(group, stored);
        for (CallTotals call : calls) {
            call.open(group, key, stored);
        }
        bytes += bytesPerGroup + 2L * key.length;
        return group;
    }

    private void grow(int groups) {
        keys = Arrays.copyOf(keys, groups);
        rows = Arrays.copyOf(rows, groups);
        errors = Arrays.copyOf(errors, groups);
        values.grow(groups);
        for (CallTotals call : calls) {
            call.grow(groups);
        }
    }

    /** Takes the row on which a cursor stands. */
    void add(int group, RowCursor input) {
        values.add(group, input);
        for (CallTotals call : calls) {
            call.add(group, input.batch(), input.row(), input.weight());
        }
    }

    byte[] key(int group) {
        return keys[group];
    }

    byte @Nullable [] row(int group) {
        return rows[group];
    }

    @Nullable
    LockstepException error(int group) {
        return errors[group];
    }

    /** Makes a group's {@link #row} and {@link #error} follow its totals. */
    void computeResult(int group) {
        byte[] cells = isUngrouped ? NO_BYTES : values.of(group);
        LockstepException error = cells == null ? null : writeResult(group, cells, context.cells);
        byte[] row = cells == null || error != null ? null : context.cells.finish();
        bytes += lengthOf(row) - lengthOf(rows[group]);
        rows[group] = row;
        errors[group] = error;
    }

    private @Nullable LockstepException writeResult(int group, byte[] cells, RowWriter out) {
        totalsInHand.clear();
        for (CallTotals call : calls) {
            totalsInHand.add(call.of(group));
        }
        out.putCells(cells, 0, cells.length);
        return Total.writeResults(totalsInHand, out, callText);
    }

    private static int lengthOf(byte @Nullable [] row) {
        return row == null ? 0 : row.length;
    }

    /** Writes all groups to the state, and forgets them. */
    void saveAll() {
        int groups = byKey.size();
        for (int group = 0; group < groups; group++) {
            save(group);
        }
        for (CallTotals call : calls) {
            call.clear(groups);
        }
        Arrays.fill(rows, 0, groups, null);
        Arrays.fill(errors, 0, groups, null);
        byKey.clear();
        lastKey = null;
        bytes = 0;
    }

    private void save(int group) {
        if (values.of(group) == null) {
            context.state.remove(keys[group], NO_BYTES);
            return;
        }
        values.save(group, record);
        for (CallTotals call : calls) {
            call.of(group).save(record);
        }
        context.state.set(keys[group], NO_BYTES, record.take());
    }

    @Override
    public boolean hasKey(long address, byte[] key, int keyLength) {
        return Arrays.equals(keys[(int) address], key);
    }

    @Override
    public int touch(long address) {
        int group = (int) address;
        int sum = keys[group].length + lengthOf(rows[group]) + values.touch(group);
        for (CallTotals call : calls) {
            sum += call.touch(group);
        }
        return sum;
    }
}
