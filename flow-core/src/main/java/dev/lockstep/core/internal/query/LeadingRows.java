package dev.lockstep.core.internal.query;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import java.util.List;
import java.util.OptionalLong;

/**
 * Finds a LIMIT over one relation that is sorted by its key. Rows are read in key order, so reading can stop once the
 * limit is reached.
 */
final class LeadingRows {
    private static final int COMPUTED = -1;

    private LeadingRows() {}

    /** How many rows of the result make further input pointless. */
    static OptionalLong enoughFor(PlanNode plan) {
        PlanNode top = belowProjections(plan);
        long skipped = 0;
        if (top instanceof PassThrough.TopK offset
                && offset.skips()
                && offset.partition().isEmpty()) {
            skipped = offset.count();
            top = belowProjections(offset.input());
        }
        return top instanceof PassThrough.TopK limit
                        && !limit.skips()
                        && limit.partition().isEmpty()
                        && arrivesSorted(limit.input(), limit.order())
                ? OptionalLong.of(limit.count() - skipped)
                : OptionalLong.empty();
    }

    private static PlanNode belowProjections(PlanNode plan) {
        return plan instanceof PlanNode.Project project ? belowProjections(project.input()) : plan;
    }

    private static boolean arrivesSorted(PlanNode plan, List<SortKey> order) {
        if (plan instanceof PlanNode.Filter filter) {
            return arrivesSorted(filter.input(), order);
        } else if (plan instanceof PlanNode.Project project) {
            return arrivesSorted(
                    project.input(),
                    SortKey.renumber(
                            order,
                            column -> column != COMPUTED
                                            && project.expressions().get(column) instanceof Expression.ColumnRef read
                                    ? read.index()
                                    : COMPUTED));
        }
        return plan instanceof PlanNode.Scan scan
                && startsWithKey(
                        SortKey.renumber(
                                order,
                                column -> column == COMPUTED
                                        ? COMPUTED
                                        : scan.columns().get(column)),
                        scan.relation().schema());
    }

    private static boolean startsWithKey(List<SortKey> order, Schema schema) {
        List<Integer> key = schema.orderColumns();
        return schema.key().isPresent()
                && order.stream()
                        .limit(key.size())
                        .filter(sort -> sort.column() != COMPUTED && !sort.descending())
                        .filter(sort -> sort.collation().isCodePoint())
                        .filter(sort -> sort.nullsFirst()
                                || !schema.columns().get(sort.column()).nullable())
                        .map(SortKey::column)
                        .toList()
                        .equals(key);
    }
}
