package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.PlanNode;

/** Makes keys of the equalities in each outer join's condition. */
final class KeyOuterJoins {
    private KeyOuterJoins() {}

    static PlanNode apply(PlanNode written) {
        PlanNode plan = written.mapInputs(KeyOuterJoins::apply);
        return plan instanceof PlanNode.Join join && join.kind() != JoinKind.INNER
                ? KeyedJoin.of(join.kind(), join.left(), join.right(), Plans.conjuncts(join))
                : plan;
    }
}
