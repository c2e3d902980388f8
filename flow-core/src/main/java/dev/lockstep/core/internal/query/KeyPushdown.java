package dev.lockstep.core.internal.query;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Works out which keys of each relation a plan can use. The filters stay in the plan, so these need only include all rows
 * that pass them.
 *
 * <p>It goes through a key's columns in order. One that is fixed lengthens the prefix, alternatives for one are each followed
 * on their own, and the first that is neither gives a range.
 */
final class KeyPushdown {
    private static final int MAX_BRANCHES = 20_000;
    private static final int MAX_NESTED_CHOICES = 16;

    /** For each column of the key, its index among those of the scan, or -1. */
    private final List<Integer> key;

    private final List<KeySpans.Span> spans = new ArrayList<>();
    /** Each branch of one long IN list meets the other lists again, and must not take them apart again. */
    private final IdentityHashMap<Expression, List<List<Expression>>> choices = new IdentityHashMap<>();

    private int branchesLeft = MAX_BRANCHES;

    private KeyPushdown(PlanNode.Scan scan) {
        key = Lists.map(scan.relation().schema().orderColumns(), scan.columns()::indexOf);
    }

    static Map<Relation, KeySpans> in(PlanNode plan) {
        Map<Relation, KeySpans> sought = new HashMap<>();
        collect(plan, sought);
        return sought;
    }

    private static void collect(PlanNode plan, Map<Relation, KeySpans> sought) {
        if (plan instanceof PlanNode.Scan scan) {
            sought.put(scan.relation(), KeySpans.ALL);
        } else if (plan instanceof PlanNode.Filter filter && filter.input() instanceof PlanNode.Scan scan) {
            KeyPushdown seeks = new KeyPushdown(scan);
            seeks.follow(new byte[0], 0, Expressions.conjuncts(filter.condition()), 0);
            sought.merge(scan.relation(), KeySpans.of(seeks.spans), KeySpans::or);
        } else {
            plan.inputs().forEach(input -> collect(input, sought));
        }
    }

    private void follow(byte[] prefix, int part, List<Expression> conjuncts, int choicesMade) {
        if (conjuncts.stream().anyMatch(KeyCondition::isNeverTrue)) {
            return;
        }
        List<KeyCondition> conditions = part == key.size() ? List.of() : conditionsOn(part, conjuncts);
        Optional<KeyCondition> fixed =
                conditions.stream().filter(KeyCondition::isExact).findFirst();
        if (fixed.isPresent()) {
            follow(concat(prefix, fixed.get().from()), part + 1, conjuncts, choicesMade);
        } else if (part == key.size()
                || choicesMade == MAX_NESTED_CHOICES
                || !followChoice(prefix, part, conjuncts, choicesMade)) {
            spans.add(range(prefix, conditions));
        }
    }

    /** Says whether one of the conjuncts is a choice between conditions on this column. */
    private boolean followChoice(byte[] prefix, int part, List<Expression> conjuncts, int choicesMade) {
        for (Expression conjunct : conjuncts) {
            List<List<Expression>> branches = branchesOf(conjunct);
            if (!branches.isEmpty()
                    && branches.size() <= branchesLeft
                    && branches.stream().allMatch(branch -> narrows(part, branch))) {
                branchesLeft -= branches.size();
                List<Expression> others = new ArrayList<>(conjuncts);
                others.remove(conjunct);
                branches.forEach(branch -> follow(prefix, part, Lists.concat(branch, others), choicesMade + 1));
                return true;
            }
        }
        return false;
    }

    private List<List<Expression>> branchesOf(Expression conjunct) {
        return choices.computeIfAbsent(
                conjunct, choice -> Lists.map(KeyCondition.alternatives(choice), Expressions::conjuncts));
    }

    private boolean narrows(int part, List<Expression> conjuncts) {
        return !conditionsOn(part, conjuncts).isEmpty()
                || conjuncts.stream().anyMatch(KeyCondition::isNeverTrue)
                || conjuncts.stream()
                        .map(this::branchesOf)
                        .anyMatch(branches ->
                                !branches.isEmpty() && branches.stream().allMatch(branch -> narrows(part, branch)));
    }

    private List<KeyCondition> conditionsOn(int part, List<Expression> conjuncts) {
        return conjuncts.stream()
                .flatMap(conjunct -> KeyCondition.on(key.get(part), conjunct).stream())
                .toList();
    }

    private static KeySpans.Span range(byte[] prefix, List<KeyCondition> conditions) {
        Optional<byte[]> from = conditions.stream().map(KeyCondition::from).max(Arrays::compareUnsigned);
        Optional<byte[]> to = conditions.stream()
                .map(KeyCondition::to)
                .filter(Objects::nonNull)
                .min(Arrays::compareUnsigned);
        return new KeySpans.Span(
                from.map(least -> concat(prefix, least)).orElse(prefix),
                to.isPresent() ? concat(prefix, to.get()) : KeyRange.pastPrefix(prefix));
    }

    private static byte[] concat(byte[] prefix, byte[] rest) {
        return new ByteSink().putRaw(prefix).putRaw(rest).take();
    }
}
