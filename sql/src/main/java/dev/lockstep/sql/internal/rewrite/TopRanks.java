package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.CollationKeys;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.plan.internal.WindowCall;
import java.util.List;
import java.util.function.UnaryOperator;

/** The rows whose rank in their partition is at most some number, without computing any rank. */
public final class TopRanks {
    private TopRanks() {}

    /** For ROW_NUMBER the order must break all ties. */
    public static PlanNode of(
            WindowCall.Ranking ranking, PlanNode rows, List<Integer> partition, List<SortKey> order, long count) {
        if (count <= 0) {
            return new PlanNode.Filter(rows, Expressions.FALSE);
        } else if (ranking == WindowCall.Ranking.ROW_NUMBER) {
            return new PassThrough.TopK(rows, partition, order, count, false);
        } else if (order.isEmpty()) {
            return rows;
        }
        // A row qualifies if its sort key is among those of the first rows, or for a dense rank among the first
        // distinct keys.
        List<Expression> columns = Expressions.references(rows.types());
        List<Expression> keys = Lists.concat(
                Lists.pick(columns, partition),
                Lists.map(order, key -> CollationKeys.of(columns.get(key.column()), key.collation())));
        List<Integer> all = Lists.range(0, keys.size());
        UnaryOperator<PlanNode> distinct = plan -> new PlanNode.Aggregate(plan, all, List.of());
        UnaryOperator<PlanNode> first = plan -> new PassThrough.TopK(
                plan,
                Lists.range(0, partition.size()),
                Lists.map(
                        Lists.range(0, order.size()),
                        i -> new SortKey(
                                partition.size() + i,
                                order.get(i).descending(),
                                order.get(i).nullsFirst(),
                                TextOrder.CODE_POINT)),
                count,
                false);
        PlanNode keyed = new PlanNode.Project(rows, keys);
        PlanNode leading = ranking == WindowCall.Ranking.RANK
                ? distinct.apply(first.apply(keyed))
                : first.apply(distinct.apply(keyed));
        List<Expression> same = Lists.map(
                all,
                i -> new Expression.Same(
                        keys.get(i),
                        new Expression.ColumnRef(columns.size() + i, keys.get(i).type())));
        return new PlanNode.Project(
                Plans.filter(Plans.keylessJoin(JoinKind.INNER, rows, leading, List.of()), same), columns);
    }
}
