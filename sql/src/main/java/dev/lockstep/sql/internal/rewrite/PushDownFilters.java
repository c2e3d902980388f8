package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Moves each conjunct as near to the tables as its meaning allows, so that less state is kept. One that can fail never
 * passes a join or an aggregate. An outer join stops padding a side if the filter above would reject those rows anyway.
 */
final class PushDownFilters {
    private PushDownFilters() {}

    static PlanNode apply(PlanNode plan) {
        return push(plan, List.of());
    }

    /** The rows of a plan that pass these conjuncts. */
    private static PlanNode push(PlanNode plan, List<Expression> conjuncts) {
        if (plan instanceof PlanNode.Filter filter) {
            return push(
                    filter.input(),
                    Stream.concat(Expressions.conjuncts(filter.condition()).stream(), conjuncts.stream())
                            .toList());
        } else if (plan instanceof PlanNode.Project project) {
            return throughProject(project, conjuncts);
        } else if (plan instanceof PlanNode.UnionAll) {
            return plan.mapInputs(branch -> push(branch, conjuncts));
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return throughAggregate(aggregate, new ArrayList<>(conjuncts));
        } else if (plan instanceof PlanNode.Join join) {
            return throughJoin(join, new ArrayList<>(conjuncts));
        }
        return plan instanceof PassThrough node
                ? beneathPassThrough(node, new ArrayList<>(conjuncts))
                : Plans.filter(plan.mapInputs(PushDownFilters::apply), conjuncts);
    }

    /**
     * A TopK or a window depends on the other rows of a partition, so a filter may pass beneath it only if it drops
     * whole partitions.
     */
    private static PlanNode beneathPassThrough(PassThrough written, List<Expression> above) {
        PassThrough node = written instanceof PassThrough.Window window ? RankFilters.apply(window, above) : written;
        List<Type> types = node.input().types();
        List<Integer> partition = node instanceof PassThrough.TopK top
                ? top.partition()
                : node instanceof PassThrough.Window window ? window.partition() : null;
        IntPredicate isUniform = column -> partition == null
                ? column < types.size()
                : partition.contains(column) && !types.get(column).hasVariants();
        List<Expression> below = Plans.extract(
                above,
                conjunct -> !conjunct.canFail()
                        && Expressions.columns(conjunct).stream().allMatch(isUniform));
        List<PlanNode> inputs = new ArrayList<>(List.of(push(node.input(), below)));
        node.inputs().stream().skip(1).forEach(other -> inputs.add(apply(other)));
        return Plans.filter(node.withInputs(inputs), above);
    }

    /** Moves all conjuncts beneath a projection or none, because one may keep another from failing. */
    private static PlanNode throughProject(PlanNode.Project project, List<Expression> conjuncts) {
        Optional<List<Expression>> inlined = Plans.inline(conjuncts, project.expressions());
        List<Expression> below = inlined.orElse(List.of()).stream()
                .flatMap(conjunct -> Expressions.conjuncts(conjunct).stream())
                .toList();
        PlanNode pushed = new PlanNode.Project(push(project.input(), below), project.expressions());
        return inlined.isPresent() ? pushed : Plans.filter(pushed, conjuncts);
    }

    private static PlanNode throughAggregate(PlanNode.Aggregate aggregate, List<Expression> above) {
        List<Integer> groupBy = aggregate.groupBy();
        List<Type> types = aggregate.types();
        // A condition could tell 2.5 from 2.50, or 'a' from 'A', and split their group. And without groups, even no
        // rows give a result.
        IntPredicate isUniform = column -> column < groupBy.size()
                && !types.get(column).layout().hasVariants()
                && aggregate.collation(column).isCodePoint();
        List<Expression> below = Plans.extract(
                        above,
                        conjunct -> !groupBy.isEmpty()
                                && !conjunct.canFail()
                                && Expressions.columns(conjunct).stream().allMatch(isUniform))
                .stream()
                .map(conjunct -> Expressions.renumber(conjunct, groupBy::get))
                .toList();
        return Plans.filter(aggregate.mapInputs(input -> push(input, below)), above);
    }

    private static PlanNode throughJoin(PlanNode.Join join, List<Expression> above) {
        int leftWidth = join.left().width();
        JoinKind kind = narrowed(join.kind(), above, leftWidth);
        List<Expression> on = new ArrayList<>(Plans.conjuncts(join));
        if (kind == JoinKind.INNER) {
            above.addAll(0, on);
            on.clear();
        }
        Predicate<Expression> fitsLeft =
                conjunct -> !conjunct.canFail() && Expressions.readsOnly(conjunct, 0, leftWidth);
        Predicate<Expression> fitsRight =
                conjunct -> !conjunct.canFail() && Expressions.readsOnly(conjunct, leftWidth, Integer.MAX_VALUE);
        List<Expression> left = new ArrayList<>();
        List<Expression> right = new ArrayList<>();
        // A filter may enter a side that is never padded, and ON a side that keeps no unmatched rows.
        left.addAll(Plans.extract(above, fitsLeft.and(conjunct -> !kind.keepsRight())));
        right.addAll(Plans.extract(above, fitsRight.and(conjunct -> !kind.keepsLeft())));
        left.addAll(Plans.extract(on, fitsLeft.and(conjunct -> !kind.keepsLeft())));
        right.addAll(Plans.extract(on, fitsRight.and(conjunct -> !kind.keepsRight())));
        right.replaceAll(conjunct -> Expressions.shift(conjunct, -leftWidth));
        return Plans.filter(Plans.keylessJoin(kind, push(join.left(), left), push(join.right(), right), on), above);
    }

    private static JoinKind narrowed(JoinKind kind, List<Expression> above, int leftWidth) {
        BitSet required = Expressions.nullRejected(new Expression.And(above));
        boolean keepsLeft = kind.keepsLeft() && required.nextSetBit(leftWidth) < 0;
        boolean keepsRight = kind.keepsRight() && required.get(0, leftWidth).isEmpty();
        return JoinKind.of(keepsLeft, keepsRight);
    }
}
