package dev.lockstep.operators.internal.plan;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import java.util.stream.Stream;

/** A plan with the names, types and key of its result. */
public record Query(Plan plan, Schema schema) {
    /** The tables and views that the plan reads, each once. */
    public List<Relation> reads() {
        return scans(plan).map(Plan.Scan::relation).distinct().toList();
    }

    private static Stream<Plan.Scan> scans(Plan plan) {
        return plan instanceof Plan.Scan scan
                ? Stream.of(scan)
                : plan.inputs().stream().flatMap(Query::scans);
    }

    /** The columns, the key, and each operator with the state that it keeps. */
    public String explain() {
        return PlanText.of(this);
    }
}
