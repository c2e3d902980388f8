package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.operators.internal.stream.KeyLookahead;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.NodeState;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY, ungrouped aggregates and DISTINCT. Each changed row moves its group's running totals. At the end of a
 * version, each group whose result differs gives minus its old row and plus its new one.
 *
 * <p>State: one record a group, and the values that {@code MIN}, {@code MAX}, {@code DISTINCT} and collecting calls need. Groups
 * stay decoded in a bounded {@link GroupTable}, so one that many transactions of a batch touch is read and written once.
 */
public final class Aggregate implements Operator {
    private static final int CACHE_BYTES = 4 << 20;

    private final RowCursor input;
    private final KeyLookahead keys;
    private final GroupTable groups;
    private final WeightedErrors faults;
    private final BatchBuilder output;

    /** The groups that have taken rows since they last published, as a set and as a stack. */
    private boolean[] isChanged = new boolean[8];

    private int[] changed = new int[8];
    private int changedCount;
    private long version;

    public Aggregate(
            PlanNode.Aggregate plan, Operator input, NodeState state, OptionalLong basis, WeightedErrors faults) {
        int[] groupBy = RowCursor.indexes(plan.groupBy());
        this.input = new RowCursor(input);
        this.groups = new GroupTable(plan, state);
        this.keys = new KeyLookahead(this.input, groupBy, plan::collation, groups::prefetch);
        this.faults = faults;
        this.output = new BatchBuilder(plan.types());
        if (groupBy.length == 0 && basis.isPresent()) {
            // The one row of an ungrouped aggregate is there even if no input ever comes.
            noteChange(groups.openUnpublished());
            version = basis.getAsLong();
        }
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull()) {
            // A full cache publishes in mid-version. That is sound, since only the net of a version counts.
            if (input.hasRow() && groups.bytes() < CACHE_BYTES && (changedCount == 0 || input.version() == version)) {
                absorbRow();
            } else if (changedCount > 0) {
                publish(changed[--changedCount]);
            } else {
                groups.saveAll();
                if (!input.hasRow()) {
                    break;
                }
            }
        }
        return output.take();
    }

    private void absorbRow() {
        int group = groups.load(keys.current());
        groups.add(group, input);
        noteChange(group);
        version = input.version();
        input.advance();
    }

    private void noteChange(int group) {
        isChanged = group < isChanged.length ? isChanged : Arrays.copyOf(isChanged, 2 * group);
        if (!isChanged[group]) {
            isChanged[group] = true;
            changed = changedCount < changed.length ? changed : Arrays.copyOf(changed, 2 * changedCount);
            changed[changedCount++] = group;
        }
    }

    private void publish(int group) {
        byte[] oldRow = groups.row(group);
        LockstepException oldError = groups.error(group);
        groups.computeResult(group);
        isChanged[group] = false;
        if (oldRow == null || !Arrays.equals(oldRow, groups.row(group))) {
            emit(group, oldRow, oldError, -1);
            emit(group, groups.row(group), groups.error(group), 1);
        }
    }

    private void emit(int group, byte @Nullable [] row, @Nullable LockstepException error, long weight) {
        if (row != null) {
            output.add(row, version, weight);
        } else if (error != null) {
            faults.add(error, groups.key(group), version, weight);
        }
    }
}
