package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.plan.internal.JoinIndex;
import dev.lockstep.plan.internal.Plan;
import dev.lockstep.plan.internal.Relay;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Marks the equal parts of a plan that keep state, and the equal inputs of joins that can use one index. */
final class ShareSubplans {
    private final Map<Plan, Integer> uses = new HashMap<>();
    private final Set<JoinIndex> indexes = new HashSet<>();
    private final Set<Plan> indexedTwice = new HashSet<>();
    private final Map<Plan, Plan> shared = new HashMap<>();

    private ShareSubplans() {}

    static Plan apply(Plan plan) {
        ShareSubplans sharing = new ShareSubplans();
        sharing.count(plan);
        return sharing.mark(plan);
    }

    static boolean keepsState(Plan plan) {
        return !(plan instanceof Plan.Leaf
                || plan instanceof Plan.Project
                || plan instanceof Plan.Filter
                || plan instanceof Plan.UnionAll
                || plan instanceof Relay.Unnest
                || plan instanceof Relay.Repeat);
    }

    /** What lies within a repeated plan counts once, as it will be computed once. */
    private void count(Plan plan) {
        if (uses.merge(plan, 1, Integer::sum) > 1 && isShared(plan)) {
            return;
        } else if (plan instanceof Plan.Join join) {
            Stream.of(true, false)
                    .flatMap(left -> JoinIndex.of(join, left).stream())
                    .filter(index -> !indexes.add(index))
                    .forEach(index -> indexedTwice.add(index.input()));
        }
        plan.inputs().forEach(this::count);
    }

    private boolean isShared(Plan plan) {
        return uses.getOrDefault(plan, 0) > 1
                && (indexedTwice.contains(plan) || plan.contains(ShareSubplans::keepsState))
                && !Plan.Feedback.isReadBy(plan);
    }

    private Plan mark(Plan plan) {
        if (!isShared(plan)) {
            return plan.mapInputs(this::mark);
        }
        Plan known = shared.get(plan);
        if (known == null) {
            Plan inner = plan.mapInputs(this::mark);
            known = new Relay.Shared(inner, shared.size() + 1);
            shared.put(plan, known);
        }
        return known;
    }
}
