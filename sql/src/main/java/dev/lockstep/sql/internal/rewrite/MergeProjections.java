package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes one projection of a stack of them, and removes those that do nothing. */
final class MergeProjections {
    private MergeProjections() {}

    static Plan apply(Plan written) {
        Plan plan = written.mapInputs(MergeProjections::apply);
        if (plan instanceof Plan.Project project) {
            Plan.Project merged = merge(project);
            List<Integer> all =
                    IntStream.range(0, merged.input().width()).boxed().toList();
            return picks(merged).equals(Optional.of(all)) ? merged.input() : merged;
        } else if (plan instanceof Plan.Filter filter
                && filter.input() instanceof Plan.Project project
                && picks(project).isPresent()) {
            // Above the filter, it can merge with the next one.
            Expression condition = Expressions.substitute(filter.condition(), project.expressions());
            return new Plan.Project(new Plan.Filter(project.input(), condition), project.expressions());
        } else if (plan instanceof Plan.Aggregate aggregate && aggregate.input() instanceof Plan.Project project) {
            // An aggregate picks its own columns.
            return picks(project)
                    .<Plan>map(columns -> aggregate.over(project.input(), columns::get))
                    .orElse(plan);
        }
        return plan;
    }

    static Plan.Project merge(Plan.Project outer) {
        return outer.input() instanceof Plan.Project inner
                ? Plans.inline(outer.expressions(), inner.expressions())
                        .map(expressions -> new Plan.Project(inner.input(), expressions))
                        .orElse(outer)
                : outer;
    }

    /** The columns that a projection passes on, if it computes nothing. */
    private static Optional<List<Integer>> picks(Plan.Project project) {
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
