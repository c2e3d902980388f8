package dev.lockstep.plan.internal;

import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Writes a query as an indented tree of operators, each with the state that it keeps. */
final class PlanText {
    private final StringBuilder text = new StringBuilder();
    private final Set<Integer> sharedPlans = new HashSet<>();
    private final Set<List<Object>> sharedIndexes = new HashSet<>();

    private PlanText() {}

    static String of(Query query) {
        Schema schema = query.schema();
        PlanText writer = new PlanText();
        writer.line(
                "",
                "columns: "
                        + String.join(
                                ", ", Lists.map(schema.columns(), column -> column.name() + " " + column.type())));
        writer.line("", "key: " + schema.key().map(key -> key(schema, key)).orElse("none (rows may repeat)"));
        query.locale().timeZone().ifPresent(zone -> writer.line("", "time zone: " + zone));
        if (!query.locale().collations().isEmpty()) {
            writer.line("", "collations: " + String.join(", ", query.locale().collations()));
        }
        if (!query.functions().isEmpty()) {
            writer.line(
                    "",
                    "Java functions: " + String.join(", ", Lists.map(query.functions(), FunctionDeclaration::label)));
        }
        writer.node(query.plan(), "");
        return writer.text.toString();
    }

    private static String key(Schema schema, List<Integer> key) {
        return key.isEmpty() ? "empty (at most one row)" : String.join(", ", Lists.pick(schema.names(), key));
    }

    private void node(PlanNode plan, String indent) {
        if (plan instanceof PassThrough.Shared shared && !sharedPlans.add(shared.number())) {
            line(indent, OperatorHeadings.of(plan) + ", as above");
            return;
        }
        line(indent, OperatorHeadings.of(plan));
        state(plan).forEach(state -> line(indent, "  | keeps " + state));
        plan.inputs().forEach(input -> node(input, indent + "  "));
    }

    private List<String> state(PlanNode plan) {
        if (plan instanceof PlanNode.Join join) {
            return List.of(side(join, true), side(join, false));
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return state(aggregate);
        } else if (plan instanceof PassThrough.TopK || plan instanceof PassThrough.Threshold) {
            return List.of("its input's rows in order");
        } else if (plan instanceof PassThrough.Window window) {
            return List.of("its input's rows in order, each with its results"
                    + (window.frame().start().isEmpty() ? " and running totals" : ""));
        } else if (plan instanceof PlanNode.Recursive recursive && recursive.distinct()) {
            return List.of("each row with the rounds that derive it");
        } else if (plan instanceof PlanNode.UserOperator) {
            return List.of("its input's rows, its output, its own state and the keys that it has looked up");
        } else if (plan instanceof PassThrough.Copies) {
            return List.of("a count for each row");
        }
        return plan instanceof PassThrough.Unique ? List.of("a count for each key") : List.of();
    }

    private static List<String> state(PlanNode.Aggregate aggregate) {
        List<String> state = new ArrayList<>();
        state.add((aggregate.calls().isEmpty() ? "a count" : "running totals")
                + (aggregate.groupBy().isEmpty() ? "" : " for each group"));
        for (AggregateCall call : aggregate.calls()) {
            if (call.distinct()
                    || call.function().isExtreme()
                    || call.function().collects()) {
                state.add(
                        "each distinct value for " + call.text(aggregate.input().labels()));
            }
        }
        return state;
    }

    private String side(PlanNode.Join join, boolean left) {
        List<String> keys = left
                ? Lists.pick(join.left().labels(), join.leftKeys())
                : Lists.pick(join.right().labels(), join.rightKeys());
        Optional<JoinIndex> index = JoinIndex.of(join, left);
        boolean isKnown = index.flatMap(JoinIndex::sharedName)
                .filter(name -> !sharedIndexes.add(name))
                .isPresent();
        return "the " + (left ? "left" : "right") + " rows" + (keys.isEmpty() ? "" : " by " + String.join(", ", keys))
                + (index.isEmpty()
                        ? ", each with its number of matches"
                        : isKnown ? ", in the same index as above" : "");
    }

    private void line(String indent, String line) {
        text.append(indent).append(line.stripTrailing()).append('\n');
    }
}
