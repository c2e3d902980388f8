package dev.lockstep.plan.internal.stage;

import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.OperatorHeadings;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.stage.Stage.Spread;
import java.util.Optional;
import java.util.stream.Collectors;

/** Tells how each operator with state is spread over workers, from the tables upwards. */
public final class StagingText {
    private StagingText() {}

    public static String of(Query query) {
        Optional<String> refusal = Staging.refusalOf(query);
        if (refusal.isPresent()) {
            return "on Flink: refused, because " + refusal.get() + "\n";
        }
        Staging staging = new Staging(query.reads());
        staging.add("", query);
        String lines = staging.stages().stream()
                .filter(stage -> stage.spread() != Spread.IN_PLACE)
                .map(stage -> "  " + spreadOf(stage) + ": " + OperatorHeadings.of(core(stage.plan())) + "\n")
                .collect(Collectors.joining());
        return lines.isEmpty() ? "on Flink: in parallel, with no exchange after the tables\n" : "on Flink:\n" + lines;
    }

    private static String spreadOf(Stage stage) {
        return switch (stage.spread()) {
            case IN_PLACE -> "in parallel";
            case BY_ROW -> "in parallel by row";
            case BY_BUCKET -> "pre-aggregated in parallel";
            case SINGLE -> "at parallelism 1";
            case BY_KEY -> {
                Stage.Port port = stage.ports().get(0);
                yield "in parallel by "
                        + String.join(", ", Lists.pick(port.relation().schema().names(), port.key()));
            }
        };
    }

    private static PlanNode core(PlanNode plan) {
        return Staging.isStateless(plan) ? core(plan.inputs().get(0)) : plan;
    }
}
