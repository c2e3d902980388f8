package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.plan.internal.JoinIndex;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Marks the equal parts of a plan that keep state, and the equal inputs of joins that can use one index. */
final class ShareSubplans {
    private final Map<PlanNode, Integer> uses = new HashMap<>();
    private final Set<JoinIndex> indexes = new HashSet<>();
    private final Set<PlanNode> indexedTwice = new HashSet<>();
    private final Map<PlanNode, PlanNode> shared = new HashMap<>();

    private ShareSubplans() {}

    static PlanNode apply(PlanNode plan) {
        ShareSubplans sharing = new ShareSubplans();
        sharing.count(plan);
        return sharing.mark(plan);
    }

    static boolean keepsState(PlanNode plan) {
        return !(plan instanceof PlanNode.Leaf
                || plan instanceof PlanNode.Project
                || plan instanceof PlanNode.Filter
                || plan instanceof PlanNode.UnionAll
                || plan instanceof PassThrough.Unnest
                || plan instanceof PassThrough.Repeat);
    }

    /** What lies within a repeated plan counts once, as it will be computed once. */
    private void count(PlanNode plan) {
        if (uses.merge(plan, 1, Integer::sum) > 1 && isShared(plan)) {
            return;
        } else if (plan instanceof PlanNode.Join join) {
            Stream.of(true, false)
                    .flatMap(left -> JoinIndex.of(join, left).stream())
                    .filter(index -> !indexes.add(index))
                    .forEach(index -> indexedTwice.add(index.input()));
        }
        plan.inputs().forEach(this::count);
    }

    private boolean isShared(PlanNode plan) {
        return uses.getOrDefault(plan, 0) > 1
                && (indexedTwice.contains(plan) || plan.contains(ShareSubplans::keepsState))
                && !PlanNode.Feedback.isReadBy(plan);
    }

    private PlanNode mark(PlanNode plan) {
        if (!isShared(plan)) {
            return plan.mapInputs(this::mark);
        }
        PlanNode known = shared.get(plan);
        if (known == null) {
            PlanNode inner = plan.mapInputs(this::mark);
            known = new PassThrough.Shared(inner, shared.size() + 1);
            shared.put(plan, known);
        }
        return known;
    }
}
