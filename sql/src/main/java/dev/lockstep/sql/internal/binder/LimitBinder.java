package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.plan.internal.WindowCall;
import dev.lockstep.sql.internal.binder.planning.ClausePlan;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Constants;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.key.KeyInference;
import dev.lockstep.sql.internal.rewrite.TopRanks;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * DISTINCT ON, LIMIT and OFFSET.
 *
 * @param needs all that will be computed from the rows that are left
 */
record LimitBinder(ClausePlan clausePlan, List<SortTerm> order, List<Expression> needs) {
    /** @param sorts the written part of the order */
    void firstOfEach(List<BoundValue> keys, List<SortTerm> sorts) {
        List<Expression> values = Lists.map(keys, key -> SortTerm.comparable(key, "compare"));
        List<Expression> leading =
                SortTerm.values(sorts).stream().takeWhile(values::contains).toList();
        if (leading.size() < sorts.size() && !leading.containsAll(values)) {
            throw keys.get(0).location().invalid("ORDER BY must start with the expressions of DISTINCT ON");
        }
        List<Integer> partition =
                clausePlan.columnsFor(Lists.map(keys, key -> SortTerm.partitionKey(key, "compare"))).stream()
                        .distinct()
                        .toList();
        List<SortKey> within = totalOrder().stream()
                .filter(key -> !partition.contains(key.column()))
                .toList();
        clausePlan.replaceRows(new PassThrough.TopK(clausePlan.plan(), partition, within, 1, false));
    }

    /** @param writtenKeys how many keys of the order are written, and so make rows tie */
    void limit(QuerySyntax.Tail tail, int writtenKeys, QueryBinder queries) {
        OptionalLong limit = count(tail.limit(), "LIMIT", queries);
        long offset = count(tail.offset(), "OFFSET", queries).orElse(0);
        if (tail.withTies() && (limit.isEmpty() || PlanNode.Feedback.isReadBy(clausePlan.plan()))) {
            throw clausePlan.location().unsupported("WITH TIES without a count, or over a recursive query's own rows,");
        } else if (limit.isEmpty() && offset == 0) {
            return;
        }
        List<SortKey> keys = totalOrder();
        List<SortKey> peers = clausePlan.sortKeys(order.subList(0, writtenKeys));
        PlanNode rows = clausePlan.plan();
        if (limit.isPresent()) {
            long count = limit.getAsLong() == 0
                    ? 0
                    : limit.getAsLong() + Math.min(offset, Long.MAX_VALUE - limit.getAsLong());
            rows = TopRanks.of(
                    tail.withTies() ? WindowCall.Ranking.RANK : WindowCall.Ranking.ROW_NUMBER,
                    rows,
                    List.of(),
                    tail.withTies() ? peers : keys,
                    count);
        }
        clausePlan.replaceRows(offset == 0 ? rows : new PassThrough.TopK(rows, List.of(), keys, offset, true));
    }

    private static OptionalLong count(Optional<Term> term, String clause, QueryBinder queries) {
        return term.isEmpty()
                ? OptionalLong.empty()
                : Constants.count(queries.terms(clause).bind(term.get()), clause);
    }

    /** Extends an order so that no two rows tie: by the rows' key, or else by all columns that are needed later. */
    private List<SortKey> totalOrder() {
        List<Integer> ties = KeyInference.keyOf(clausePlan.plan()).orElseGet(() -> clausePlan.columnsBehind(needs));
        return SortKey.withoutRepeats(Lists.concat(clausePlan.sortKeys(order), Lists.map(ties, SortKey::ascending)));
    }
}
