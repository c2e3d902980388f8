package dev.lockstep.plan.internal;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Says in one line what an operator does. */
public final class OperatorHeadings {
    private OperatorHeadings() {}

    public static String of(PlanNode plan) {
        if (plan instanceof PlanNode.Scan scan) {
            return scan.relation().equals(ClockRelation.RELATION)
                    ? "Clock"
                    : "Scan " + scan.relation().name() + " (" + list(scan.labels()) + ")";
        } else if (plan instanceof PlanNode.Values values) {
            return plan.equals(PlanNode.Values.SINGLE_ROW)
                    ? "Single row"
                    : "Values, " + values.rows().size() + " in all";
        } else if (plan instanceof PlanNode.Project project) {
            List<String> names = project.input().labels();
            return "Project " + list(Lists.map(project.expressions(), expression -> expression.text(names)));
        } else if (plan instanceof PlanNode.Join join) {
            return ofJoin(join);
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return ofAggregate(aggregate);
        } else if (plan instanceof PlanNode.Recursive recursive) {
            return recursive.distinct() ? "Recursive union" : "Recursive union all";
        } else if (plan instanceof PlanNode.UserOperator operator) {
            return ofUserOperator(operator);
        } else if (plan instanceof PassThrough node) {
            return ofPassThrough(node, node.input().labels());
        }
        return plan instanceof PlanNode.Feedback ? "Rows so far" : "Union all";
    }

    private static String ofUserOperator(PlanNode.UserOperator operator) {
        FunctionDeclaration function = operator.function().declaration();
        List<String> tables =
                Lists.map(operator.lookups(), table -> table.relation().name() + " (" + list(table.labels()) + ")");
        return "Java operator " + function.name()
                + arrangement(function.partition(), List.of(), Lists.map(function.parameters(), Column::name))
                + (tables.isEmpty() ? "" : ", looking up " + list(tables));
    }

    private static String ofPassThrough(PassThrough plan, List<String> names) {
        if (plan instanceof PlanNode.Filter filter) {
            return "Filter " + filter.condition().text(names);
        } else if (plan instanceof PassThrough.Shared shared) {
            return "Shared #" + shared.number();
        } else if (plan instanceof PassThrough.Unnest unnest) {
            return "Unnest " + list(Lists.pick(names, unnest.arrays()));
        } else if (plan instanceof PassThrough.Repeat repeat) {
            return "Repeat by " + names.get(repeat.times());
        } else if (plan instanceof PassThrough.TopK top) {
            return (top.skips() ? "Skip " : "Top ") + top.count() + arrangement(top.partition(), top.order(), names);
        } else if (plan instanceof PassThrough.Window window) {
            return "Window " + list(Lists.map(window.calls(), call -> call.text(names)))
                    + arrangement(window.partition(), window.order(), names) + " over "
                    + window.frame().text(names);
        } else if (plan instanceof PassThrough.Threshold threshold) {
            return "Threshold " + names.get(threshold.column()) + " "
                    + threshold.comparison().symbol() + " "
                    + threshold.bound().text(threshold.source().labels());
        }
        return plan instanceof PassThrough.Unique unique ? "Unique " + list(unique.names()) : "Number copies";
    }

    private static String arrangement(List<Integer> partition, List<SortKey> order, List<String> names) {
        return (partition.isEmpty() ? "" : " for each " + list(Lists.pick(names, partition)))
                + (order.isEmpty() ? "" : " by " + SortKey.text(order, names));
    }

    private static String ofJoin(PlanNode.Join join) {
        List<String> conditions = new ArrayList<>();
        for (JoinKey key : join.keys()) {
            conditions.add(join.left().labels().get(key.left())
                    + (key.nullsMatch() ? " IS NOT DISTINCT FROM " : " = ")
                    + join.right().labels().get(key.right()));
        }
        join.condition().ifPresent(condition -> conditions.add("(" + condition.text(join.labels()) + ")"));
        if (conditions.isEmpty() && join.kind() == JoinKind.INNER) {
            return "Join cross";
        }
        return "Join " + join.kind().name().toLowerCase(Locale.ROOT) + " on "
                + (conditions.isEmpty() ? "true" : String.join(" AND ", conditions));
    }

    private static String ofAggregate(PlanNode.Aggregate aggregate) {
        List<String> names = aggregate.input().labels();
        String groups = list(Lists.pick(names, aggregate.groupBy()));
        if (aggregate.calls().isEmpty() && !groups.isEmpty()) {
            return "Distinct " + groups;
        }
        return "Aggregate " + list(Lists.map(aggregate.calls(), call -> call.text(names)))
                + (groups.isEmpty() ? "" : " by " + groups);
    }

    private static String list(List<String> items) {
        return String.join(", ", items);
    }
}
