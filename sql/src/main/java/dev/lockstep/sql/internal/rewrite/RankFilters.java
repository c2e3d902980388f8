package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.plan.internal.WindowCall;
import java.util.List;
import java.util.Optional;

/**
 * Turns a filter such as {@code rank <= 3} into a TopK beneath the window, which then ranks only the rows that pass.
 */
final class RankFilters {
    private RankFilters() {}

    /**
     * The window over fewer rows, if the conjuncts bound one of its ranks. The conjuncts that the TopK makes true are
     * removed.
     */
    static PassThrough.Window apply(PassThrough.Window window, List<Expression> conjuncts) {
        int width = window.input().width();
        if (!window.calls().stream().allMatch(WindowCall.Ranking.class::isInstance)) {
            return window;
        }
        for (Expression conjunct : conjuncts) {
            Optional<Comparison> written = Expressions.comparisonOf(conjunct);
            int side = written.isPresent() && conjunct.operands().get(0) instanceof Expression.Literal ? 1 : 0;
            if (written.isPresent()
                    && conjunct.operands().get(side) instanceof Expression.ColumnRef rank
                    && rank.index() >= width
                    && conjunct.operands().get(1 - side) instanceof Expression.Literal literal
                    && literal.value() instanceof Long bound) {
                Comparison comparison =
                        side == 0 ? written.get() : written.get().mirrored();
                if (comparison == Comparison.LESS
                        || comparison == Comparison.LESS_OR_EQUAL
                        || comparison == Comparison.EQUAL) {
                    conjuncts.removeIf(each -> each.equals(conjunct) && (comparison != Comparison.EQUAL || bound == 1));
                    return cut(
                            window,
                            (WindowCall.Ranking) window.calls().get(rank.index() - width),
                            comparison == Comparison.LESS ? Math.max(1, bound) - 1 : bound);
                }
            }
        }
        return window;
    }

    private static PassThrough.Window cut(PassThrough.Window window, WindowCall.Ranking ranking, long count) {
        List<SortKey> order =
                ranking == WindowCall.Ranking.ROW_NUMBER ? Lists.concat(window.order(), window.ties()) : window.order();
        return (PassThrough.Window)
                window.withInputs(List.of(TopRanks.of(ranking, window.input(), window.partition(), order, count)));
    }
}
