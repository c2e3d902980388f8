package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.NodeState;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY, ungrouped aggregates and DISTINCT. Each changed row moves its group's running totals. At the end of a
 * version, each group whose result differs gives minus its old row and plus its new one.
 *
 * <p>State: one record a group, and the values that {@code MIN}, {@code MAX}, {@code DISTINCT} and collecting calls need. Groups
 * stay decoded in a bounded cache, so one that many transactions of a batch touch is read and written once.
 */
public final class Aggregate implements Operator {
    private static final int CACHE_BYTES = 4 << 20;
    private static final int GROUP_OVERHEAD_BYTES = 400;

    private final RowCursor input;
    private final int[] groupBy;
    private final TextOrder[] collations;
    private final boolean keysHaveVariants;
    private final Group.Shape shape;
    private final WeightedErrors faults;
    private final BatchBuilder output;
    private final Map<ByteKey, Group> cache = new LinkedHashMap<>();
    private final ArrayDeque<Group> changed = new ArrayDeque<>();
    private long cachedBytes;
    private long version;

    public Aggregate(
            PlanNode.Aggregate plan, Operator input, NodeState state, OptionalLong basis, WeightedErrors faults) {
        this.input = new RowCursor(input);
        this.groupBy = RowCursor.indexes(plan.groupBy());
        this.collations =
                IntStream.range(0, groupBy.length).mapToObj(plan::collation).toArray(TextOrder[]::new);
        this.keysHaveVariants = !plan.collations().isEmpty()
                || plan.types().stream()
                        .limit(groupBy.length)
                        .anyMatch(type -> type.layout().hasVariants());
        this.shape = new Group.Shape(plan, state);
        this.faults = faults;
        this.output = new BatchBuilder(plan.types());
        if (groupBy.length == 0 && basis.isPresent()) {
            // The one row of an ungrouped aggregate is there even if no input ever comes.
            Group only = Group.unpublished(shape);
            cache.put(new ByteKey(new byte[0]), only);
            changed.add(only);
            version = basis.getAsLong();
        }
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull()) {
            // A full cache publishes in mid-version. That is sound, since only the net of a version counts.
            if (input.hasRow() && cachedBytes < CACHE_BYTES && (changed.isEmpty() || input.version() == version)) {
                absorbRow();
            } else if (!changed.isEmpty()) {
                publish(changed.remove());
            } else {
                saveCache();
                if (!input.hasRow()) {
                    break;
                }
            }
        }
        return output.take();
    }

    private void absorbRow() {
        ByteKey key = new ByteKey(input.key(groupBy, collations));
        Group group = cache.get(key);
        byte[] known = group == null || keysHaveVariants ? null : group.cells();
        byte[] cells = known == null ? input.encode(groupBy) : known;
        if (group == null) {
            group = Group.load(shape, key.bytes());
            cache.put(key, group);
            cachedBytes +=
                    GROUP_OVERHEAD_BYTES + 2L * cells.length + group.published().bytes();
        }
        if (!group.isChanged()) {
            changed.add(group);
        }
        group.add(cells, input.batch(), input.row(), input.weight());
        version = input.version();
        input.advance();
    }

    private void publish(Group group) {
        Group.Result before = group.published();
        Group.Result after = group.publish();
        if (!before.isSameRowAs(after)) {
            emit(group, before, -1);
            emit(group, after, 1);
            cachedBytes += after.bytes() - before.bytes();
        }
    }

    private void emit(Group group, Group.Result result, long weight) {
        if (result.row() != null) {
            output.add(result.row(), version, weight);
        } else if (result.error() != null) {
            faults.add(result.error(), group.key(), version, weight);
        }
    }

    private void saveCache() {
        cache.values().forEach(Group::save);
        cache.clear();
        cachedBytes = 0;
    }
}
