package dev.lockstep.operators.internal.plan;

import dev.lockstep.format.internal.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes a query as an indented tree of operators, each with the state that it keeps. */
final class PlanText {
    private final StringBuilder text = new StringBuilder();

    private PlanText() {}

    static String of(Query query) {
        Schema schema = query.schema();
        PlanText writer = new PlanText();
        writer.line("", "columns: " + join(schema.columns(), column -> column.name() + " " + column.type()));
        writer.line("", "key: " + schema.key().map(key -> key(schema, key)).orElse("none (rows may repeat)"));
        writer.node(query.plan(), "");
        return writer.text.toString();
    }

    private static String key(Schema schema, List<Integer> key) {
        return key.isEmpty() ? "empty (at most one row)" : join(key, schema.names()::get);
    }

    private void node(Plan plan, String indent) {
        line(indent, heading(plan));
        state(plan).forEach(state -> line(indent, "  | keeps " + state));
        plan.inputs().forEach(input -> node(input, indent + "  "));
    }

    private static String heading(Plan plan) {
        if (plan instanceof Plan.Scan scan) {
            return "Scan " + scan.relation().name() + " (" + String.join(", ", scan.labels()) + ")";
        } else if (plan instanceof Plan.Filter filter) {
            return "Filter " + filter.condition().text(filter.labels());
        } else if (plan instanceof Plan.Project project) {
            List<String> names = project.input().labels();
            return "Project " + join(project.expressions(), expression -> expression.text(names));
        } else if (plan instanceof Plan.Join join) {
            return heading(join);
        } else if (plan instanceof Plan.Aggregate aggregate) {
            return heading(aggregate);
        }
        return plan instanceof Plan.UnionAll ? "Union all" : "Single row";
    }

    private static String heading(Plan.Join join) {
        List<String> conditions = new ArrayList<>();
        for (int i = 0; i < join.leftKeys().size(); i++) {
            conditions.add(join.left().labels().get(join.leftKeys().get(i)) + " = "
                    + join.right().labels().get(join.rightKeys().get(i)));
        }
        join.condition().ifPresent(condition -> conditions.add("(" + condition.text(join.labels()) + ")"));
        if (conditions.isEmpty() && join.kind() == JoinKind.INNER) {
            return "Join cross";
        }
        return "Join " + join.kind().name().toLowerCase(Locale.ROOT) + " on "
                + (conditions.isEmpty() ? "true" : String.join(" AND ", conditions));
    }

    private static String heading(Plan.Aggregate aggregate) {
        List<String> names = aggregate.input().labels();
        String groups = join(aggregate.groupBy(), names::get);
        if (aggregate.calls().isEmpty() && !groups.isEmpty()) {
            return "Distinct " + groups;
        }
        return "Aggregate " + join(aggregate.calls(), call -> call.text(names))
                + (groups.isEmpty() ? "" : " by " + groups);
    }

    private static List<String> state(Plan plan) {
        List<String> state = new ArrayList<>();
        if (plan instanceof Plan.Join join) {
            state.add(side("left", join.left(), join.leftKeys(), join.kind().keepsLeft()));
            state.add(side("right", join.right(), join.rightKeys(), join.kind().keepsRight()));
        } else if (plan instanceof Plan.Aggregate aggregate) {
            state.add((aggregate.calls().isEmpty() ? "a count" : "running totals")
                    + (aggregate.groupBy().isEmpty() ? "" : " for each group"));
            for (AggregateCall call : aggregate.calls()) {
                if (call.distinct()
                        || call.function() == AggregateFunction.MIN
                        || call.function() == AggregateFunction.MAX) {
                    state.add("each distinct value for "
                            + call.text(aggregate.input().labels()));
                }
            }
        }
        return state;
    }

    private static String side(String side, Plan input, List<Integer> keys, boolean countsMatches) {
        return "the " + side + " rows" + (keys.isEmpty() ? "" : " by " + join(keys, input.labels()::get))
                + (countsMatches ? ", each with its number of matches" : "");
    }

    private static <T> String join(List<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(Collectors.joining(", "));
    }

    private void line(String indent, String line) {
        text.append(indent).append(line.stripTrailing()).append('\n');
    }
}
