package dev.lockstep.sql.internal.correlation;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/**
 * Carries some columns up through a plan, after its own, so that it is computed apart for each of their values: groups and
 * partitions never mix two of them.
 */
abstract class ColumnPropagation {
    final List<Type> carried;

    ColumnPropagation(List<Type> carried) {
        this.carried = carried;
    }

    /** The plan with the carried columns after its own. */
    abstract PlanNode carry(PlanNode plan);

    /** An expression, over an input whose carried columns start at an offset. */
    abstract Expression restate(Expression expression, int offset);

    /** The operators that treat every kind of carried column alike. */
    final PlanNode carryThrough(PlanNode plan) {
        if (plan instanceof PlanNode.UnionAll union) {
            return new PlanNode.UnionAll(Lists.map(union.inputs(), this::carry), Lists.concat(union.types(), carried));
        }
        int width = plan.inputs().get(0).width();
        PlanNode input = carry(plan.inputs().get(0));
        List<Integer> extra = Lists.range(width, width + carried.size());
        if (plan instanceof PlanNode.Project project) {
            return new PlanNode.Project(
                    input,
                    Lists.concat(Lists.map(project.expressions(), each -> restate(each, width)), carriedAt(width)));
        } else if (plan instanceof PlanNode.Filter filter) {
            return new PlanNode.Filter(input, restate(filter.condition(), width));
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return withCarriedLast(
                    new PlanNode.Aggregate(
                            input, Lists.concat(aggregate.groupBy(), extra), aggregate.calls(), aggregate.collations()),
                    aggregate.groupBy().size());
        }
        return withCarriedLast(partitioned((PassThrough) plan, input, extra), width);
    }

    private static PlanNode partitioned(PassThrough plan, PlanNode input, List<Integer> extra) {
        if (plan instanceof PassThrough.TopK top) {
            return new PassThrough.TopK(
                    input, Lists.concat(extra, top.partition()), top.order(), top.count(), top.skips());
        } else if (plan instanceof PassThrough.Window window) {
            return new PassThrough.Window(
                    input,
                    Lists.concat(extra, window.partition()),
                    window.order(),
                    window.ties(),
                    window.frame(),
                    window.calls());
        } else if (plan instanceof PassThrough.Copies copies) {
            return new PassThrough.Copies(input, Lists.concat(copies.columns(), extra));
        }
        return plan.over(input, IntUnaryOperator.identity());
    }

    /** A join of which one side carries the columns. That side must never be padded. */
    final PlanNode carryThroughSide(PlanNode.Join join, boolean left) {
        int leftWidth = join.left().width();
        int offset = left ? leftWidth : join.width();
        Optional<Expression> condition =
                join.condition().map(on -> restate(left ? pastCarried(on, leftWidth) : on, offset));
        return withCarriedLast(
                new PlanNode.Join(
                        join.kind(),
                        left ? carry(join.left()) : join.left(),
                        left ? join.right() : carry(join.right()),
                        List.of(),
                        condition),
                offset);
    }

    /** An expression over columns into which the carried ones have been put at an offset. */
    final Expression pastCarried(Expression expression, int offset) {
        return Expressions.renumber(expression, column -> column < offset ? column : column + carried.size());
    }

    final List<Expression> carriedAt(int offset) {
        return Lists.map(Expressions.references(carried), column -> Expressions.shift(column, offset));
    }

    private PlanNode withCarriedLast(PlanNode plan, int offset) {
        List<Expression> columns = new ArrayList<>(Expressions.references(plan.types()));
        Collections.rotate(columns.subList(offset, columns.size()), -carried.size());
        return offset + carried.size() == columns.size() ? plan : new PlanNode.Project(plan, columns);
    }
}
