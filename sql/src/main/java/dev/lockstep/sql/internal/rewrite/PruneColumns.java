package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.AggregateCall;
import dev.lockstep.operators.internal.plan.Plan;
import java.util.BitSet;
import java.util.List;

/** Drops each column right after its last use, because joins keep whole rows and scans decode what they give. */
final class PruneColumns {
    private PruneColumns() {}

    static Plan apply(Plan plan) {
        BitSet all = new BitSet();
        all.set(0, Plans.width(plan));
        return prune(plan, all);
    }

    /** A plan with just the needed columns, in their order. */
    private static Plan prune(Plan plan, BitSet needed) {
        if (plan instanceof Plan.Scan scan) {
            return new Plan.Scan(scan.relation(), pick(scan.columns(), needed));
        } else if (plan instanceof Plan.Project project) {
            List<Expression> kept = pick(project.expressions(), needed);
            BitSet read = plus(new BitSet(), kept);
            return new Plan.Project(
                    prune(project.input(), read),
                    kept.stream().map(each -> over(read, each)).toList());
        } else if (plan instanceof Plan.Filter filter) {
            BitSet read = plus(needed, List.of(filter.condition()));
            return narrow(new Plan.Filter(prune(filter.input(), read), over(read, filter.condition())), read, needed);
        } else if (plan instanceof Plan.UnionAll union) {
            return new Plan.UnionAll(
                    union.inputs().stream().map(branch -> prune(branch, needed)).toList(), pick(union.types(), needed));
        } else if (plan instanceof Plan.Join join) {
            return pruneJoin(join, needed);
        }
        return plan instanceof Plan.Aggregate aggregate ? pruneAggregate(aggregate, needed) : plan;
    }

    private static Plan pruneJoin(Plan.Join join, BitSet needed) {
        int leftWidth = Plans.width(join.left());
        BitSet read = plus(needed, Plans.conjuncts(join));
        join.leftKeys().forEach(read::set);
        join.rightKeys().forEach(key -> read.set(leftWidth + key));
        BitSet left = read.get(0, leftWidth);
        BitSet right = read.get(leftWidth, Math.max(leftWidth, read.length()));
        Plan pruned = new Plan.Join(
                join.kind(),
                prune(join.left(), left),
                prune(join.right(), right),
                join.leftKeys().stream().map(key -> rank(left, key)).toList(),
                join.rightKeys().stream().map(key -> rank(right, key)).toList(),
                join.condition().map(condition -> over(read, condition)));
        return narrow(pruned, read, needed);
    }

    private static Plan pruneAggregate(Plan.Aggregate aggregate, BitSet needed) {
        int groups = aggregate.groupBy().size();
        BitSet given = (BitSet) needed.clone();
        given.set(0, groups);
        List<AggregateCall> calls = pick(aggregate.calls(), given.get(groups, Math.max(groups, given.length())));
        BitSet read = new BitSet();
        aggregate.groupBy().forEach(read::set);
        calls.forEach(call -> call.argument().ifPresent(read::set));
        // An aggregate of nothing would read as a DISTINCT of no columns, which has no row for an empty input.
        List<AggregateCall> kept = given.isEmpty() ? List.of(AggregateCall.COUNT_ROWS) : calls;
        Plan pruned = Plans.aggregate(
                prune(aggregate.input(), read), aggregate.groupBy(), kept, column -> rank(read, column));
        return narrow(pruned, given, needed);
    }

    /** Cuts a plan that has the given columns down to the needed ones. */
    private static Plan narrow(Plan plan, BitSet given, BitSet needed) {
        List<Expression> columns = Expressions.references(plan.types());
        return new Plan.Project(
                plan,
                needed.stream()
                        .mapToObj(column -> columns.get(rank(given, column)))
                        .toList());
    }

    private static BitSet plus(BitSet columns, List<Expression> readers) {
        BitSet all = (BitSet) columns.clone();
        readers.forEach(reader -> all.or(Expressions.columns(reader)));
        return all;
    }

    private static Expression over(BitSet kept, Expression expression) {
        return Expressions.renumber(expression, column -> rank(kept, column));
    }

    /** A column's index once only the kept ones remain. */
    private static int rank(BitSet kept, int column) {
        return kept.get(0, column).cardinality();
    }

    private static <T> List<T> pick(List<T> all, BitSet indexes) {
        return indexes.stream().mapToObj(all::get).toList();
    }
}
