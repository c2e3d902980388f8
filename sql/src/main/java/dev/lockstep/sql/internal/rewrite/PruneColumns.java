package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.JoinIndex;
import dev.lockstep.plan.internal.JoinKey;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Drops each column right after its last use, because joins keep whole rows and scans decode what they give. Equal operators
 * that keep state, and equal join indexes, get the columns that any of them needs, so that they stay equal and can be shared.
 */
public final class PruneColumns {
    /** By plan or by {@link JoinIndex}. */
    private final Map<Object, BitSet> wanted = new HashMap<>();

    private boolean isSettled;

    private PruneColumns() {}

    public static PlanNode apply(PlanNode plan) {
        PruneColumns pruning = new PruneColumns();
        PlanNode pruned;
        do {
            pruning.isSettled = true;
            pruned = pruning.prune(plan, all(plan));
        } while (!pruning.isSettled);
        return pruned;
    }

    /** A plan with just the needed columns, in their order. */
    private PlanNode prune(PlanNode plan, BitSet needed) {
        BitSet given = ShareSubplans.keepsState(plan) ? widen(plan, needed) : needed;
        return narrow(pruneOperator(plan, given), given, needed);
    }

    private BitSet widen(Object owner, BitSet needed) {
        BitSet known = wanted.putIfAbsent(owner, (BitSet) needed.clone());
        if (known == null) {
            return needed;
        }
        int before = known.cardinality();
        known.or(needed);
        isSettled &= known.cardinality() == before;
        return (BitSet) known.clone();
    }

    private PlanNode pruneOperator(PlanNode plan, BitSet needed) {
        if (plan instanceof PlanNode.Scan scan) {
            return new PlanNode.Scan(scan.relation(), pick(scan.columns(), needed));
        } else if (plan instanceof PlanNode.Values values) {
            return new PlanNode.Values(
                    pick(values.types(), needed), Lists.map(values.rows(), row -> pick(row, needed)));
        } else if (plan instanceof PlanNode.Project project) {
            List<Expression> kept = pick(project.expressions(), needed);
            BitSet read = plus(new BitSet(), kept);
            return new PlanNode.Project(prune(project.input(), read), Lists.map(kept, each -> over(read, each)));
        } else if (plan instanceof PlanNode.UnionAll union) {
            return new PlanNode.UnionAll(
                    Lists.map(union.inputs(), branch -> prune(branch, needed)), pick(union.types(), needed));
        } else if (plan instanceof PlanNode.Join join) {
            return pruneJoin(join, needed);
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return pruneAggregate(aggregate, needed);
        } else if (plan instanceof PassThrough node) {
            return prunePassThrough(node, needed);
        }
        // A recursion needs all its columns to go on.
        return narrow(plan.mapInputs(input -> prune(input, all(input))), all(plan), needed);
    }

    private PlanNode prunePassThrough(PassThrough written, BitSet needed) {
        int width = written.input().width();
        BitSet added = from(needed, width);
        if (added.isEmpty() && (written instanceof PassThrough.Window || written instanceof PassThrough.Copies)) {
            return prune(written.input(), needed);
        }
        PassThrough node = written;
        BitSet given = all(written);
        if (written instanceof PassThrough.Window window) {
            node = window.with(pick(window.calls(), added));
            given.and(needed);
        } else if (written instanceof PassThrough.Threshold threshold) {
            BitSet read = Expressions.columns(threshold.bound());
            node = new PassThrough.Threshold(
                    threshold.input(),
                    threshold.column(),
                    threshold.comparison(),
                    prune(threshold.source(), read),
                    over(read, threshold.bound()));
        }
        BitSet read = node.columnsRead();
        read.or(needed.get(0, width));
        given.clear(0, width);
        given.or(read);
        return narrow(node.over(prune(node.input(), read), column -> rank(read, column)), given, needed);
    }

    private PlanNode pruneJoin(PlanNode.Join join, BitSet needed) {
        int leftWidth = join.left().width();
        BitSet read = plus(needed, Plans.conjuncts(join));
        join.keys().forEach(key -> {
            read.set(key.left());
            read.set(leftWidth + key.right());
        });
        BitSet left = widenSide(join, true, read.get(0, leftWidth));
        BitSet right = widenSide(join, false, from(read, leftWidth));
        read.or(left);
        right.stream().forEach(column -> read.set(leftWidth + column));
        PlanNode pruned = new PlanNode.Join(
                join.kind(),
                prune(join.left(), left),
                prune(join.right(), right),
                Lists.map(
                        join.keys(),
                        key -> new JoinKey(rank(left, key.left()), rank(right, key.right()), key.nullsMatch())),
                join.condition().map(condition -> over(read, condition)));
        return narrow(pruned, read, needed);
    }

    private BitSet widenSide(PlanNode.Join join, boolean left, BitSet needed) {
        return JoinIndex.of(join, left).map(index -> widen(index, needed)).orElse(needed);
    }

    private PlanNode pruneAggregate(PlanNode.Aggregate aggregate, BitSet needed) {
        int groups = aggregate.groupBy().size();
        BitSet given = (BitSet) needed.clone();
        given.set(0, groups);
        // An aggregate of nothing would read as a DISTINCT of no columns, which has no row for an empty input.
        List<AggregateCall> calls =
                given.isEmpty() ? List.of(AggregateCall.COUNT_ROWS) : pick(aggregate.calls(), from(given, groups));
        PlanNode.Aggregate kept =
                new PlanNode.Aggregate(aggregate.input(), aggregate.groupBy(), calls, aggregate.collations());
        BitSet read = kept.columnsRead();
        return narrow(kept.over(prune(aggregate.input(), read), column -> rank(read, column)), given, needed);
    }

    /** Cuts a plan that has the given columns down to the needed ones. */
    private static PlanNode narrow(PlanNode plan, BitSet given, BitSet needed) {
        List<Expression> columns = Expressions.references(plan.types());
        return columns.size() == needed.cardinality()
                ? plan
                : new PlanNode.Project(
                        plan,
                        needed.stream()
                                .mapToObj(column -> columns.get(rank(given, column)))
                                .toList());
    }

    private static BitSet all(PlanNode plan) {
        BitSet all = new BitSet();
        all.set(0, plan.width());
        return all;
    }

    /** The columns from an offset on, counted from there. */
    private static BitSet from(BitSet columns, int offset) {
        return columns.get(offset, Math.max(offset, columns.length()));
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
