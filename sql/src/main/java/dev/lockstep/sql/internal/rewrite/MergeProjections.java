package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes one projection of a stack of them, and removes those that do nothing. */
final class MergeProjections {
    private MergeProjections() {}

    static PlanNode apply(PlanNode written) {
        PlanNode plan = written.mapInputs(MergeProjections::apply);
        if (plan instanceof PlanNode.Project project) {
            PlanNode.Project merged = merge(project);
            List<Integer> all =
                    IntStream.range(0, merged.input().width()).boxed().toList();
            return picks(merged).equals(Optional.of(all)) ? merged.input() : merged;
        } else if (plan instanceof PlanNode.Filter filter
                && filter.input() instanceof PlanNode.Project project
                && picks(project).isPresent()) {
            // Above the filter, it can merge with the next one.
            Expression condition = Expressions.substitute(filter.condition(), project.expressions());
            return new PlanNode.Project(new PlanNode.Filter(project.input(), condition), project.expressions());
        } else if (plan instanceof PlanNode.Aggregate aggregate
                && aggregate.input() instanceof PlanNode.Project project) {
            // An aggregate picks its own columns.
            return picks(project)
                    .<PlanNode>map(columns -> aggregate.over(project.input(), columns::get))
                    .orElse(plan);
        }
        return plan;
    }

    static PlanNode.Project merge(PlanNode.Project outer) {
        return outer.input() instanceof PlanNode.Project inner
                ? Plans.inline(outer.expressions(), inner.expressions())
                        .map(expressions -> new PlanNode.Project(inner.input(), expressions))
                        .orElse(outer)
                : outer;
    }

    /** The columns that a projection passes on, if it computes nothing. */
    private static Optional<List<Integer>> picks(PlanNode.Project project) {
        List<Integer> columns = new ArrayList<>();
        for (Expression expression : project.expressions()) {
            if (!(expression instanceof Expression.ColumnRef column)) {
                return Optional.empty();
            }
            columns.add(column.index());
        }
        return Optional.of(columns);
    }
}
