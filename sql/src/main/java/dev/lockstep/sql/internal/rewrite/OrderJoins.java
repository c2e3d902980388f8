package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.JoinKind;
import dev.lockstep.operators.internal.plan.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes each nest of inner joins apart and joins its inputs again, always choosing the two parts with the best link
 * between them, so that cross products come last. Nothing is known of table sizes: among equals, the written order wins.
 */
final class OrderJoins {
    /** From the best to the worst. */
    private enum Link {
        KEY,
        FALLIBLE_KEY,
        CONDITION,
        NONE
    }

    /** Some inputs, already joined. Its columns are known by their index in the nest as written. */
    private record Part(Plan plan, List<Integer> columns) {}

    /** Two parts by their index, and the conjunct that links them. */
    private record Pair(
            Link link, int first, int second, @Nullable Expression conjunct) {}

    private final List<Part> parts = new ArrayList<>();
    private final List<Expression> conjuncts = new ArrayList<>();

    private OrderJoins() {}

    static Plan apply(Plan plan) {
        return isNest(plan) ? new OrderJoins().reorder(plan) : plan.mapInputs(OrderJoins::apply);
    }

    private static boolean isNest(Plan plan) {
        return plan instanceof Plan.Filter filter
                ? isNest(filter.input())
                : plan instanceof Plan.Join join && join.kind() == JoinKind.INNER;
    }

    private Plan reorder(Plan nest) {
        gather(nest, 0);
        while (parts.size() > 1) {
            join(bestPair());
        }
        Part whole = parts.get(0);
        List<Expression> writtenOrder = over(whole.columns(), Expressions.references(nest.types()));
        return new Plan.Project(whole.plan(), writtenOrder);
    }

    private void gather(Plan plan, int offset) {
        if (!isNest(plan)) {
            parts.add(new Part(
                    apply(plan),
                    IntStream.range(offset, offset + plan.width()).boxed().toList()));
        } else if (plan instanceof Plan.Filter filter) {
            gather(filter.input(), offset);
            conjuncts.addAll(Expressions.conjuncts(Expressions.shift(filter.condition(), offset)));
        } else if (plan instanceof Plan.Join join) {
            gather(join.left(), offset);
            gather(join.right(), offset + join.left().width());
        }
    }

    private Pair bestPair() {
        Map<Integer, Integer> partOfColumn = new HashMap<>();
        for (int part = 0; part < parts.size(); part++) {
            for (int column : parts.get(part).columns()) {
                partOfColumn.put(column, part);
            }
        }
        Function<Expression, int[]> partsRead = expression -> Expressions.columns(expression).stream()
                .map(partOfColumn::get)
                .distinct()
                .sorted()
                .toArray();
        List<Pair> pairs = new ArrayList<>(List.of(new Pair(Link.NONE, 0, 1, null)));
        for (Expression conjunct : conjuncts) {
            int[] read = partsRead.apply(conjunct);
            if (read.length >= 2) {
                boolean key = Expressions.isEquality(conjunct)
                        && conjunct.operands().stream().allMatch(operand -> partsRead.apply(operand).length == 1);
                Link link = key ? (conjunct.canFail() ? Link.FALLIBLE_KEY : Link.KEY) : Link.CONDITION;
                pairs.add(new Pair(link, read[0], read[1], conjunct));
            }
        }
        return Collections.min(
                pairs,
                Comparator.comparing(Pair::link).thenComparingInt(Pair::first).thenComparingInt(Pair::second));
    }

    /** Conjuncts that can fail wait for the last join, which leaves them the fewest rows, unless one is the key. */
    private void join(Pair pair) {
        Part left = parts.get(pair.first());
        Part right = parts.remove(pair.second());
        List<Integer> columns =
                Stream.concat(left.columns().stream(), right.columns().stream()).toList();
        Set<Integer> available = Set.copyOf(columns);
        List<Expression> ready = Plans.extract(
                conjuncts,
                conjunct -> (conjunct.canFail() && parts.size() > 1)
                        ? pair.link() == Link.FALLIBLE_KEY && conjunct.equals(pair.conjunct())
                        : Expressions.columns(conjunct).stream().allMatch(available::contains));
        parts.set(
                pair.first(),
                new Part(KeyedJoin.of(JoinKind.INNER, left.plan(), right.plan(), over(columns, ready)), columns));
    }

    private static List<Expression> over(List<Integer> columns, List<Expression> expressions) {
        return expressions.stream()
                .map(expression -> Expressions.renumber(expression, columns::indexOf))
                .toList();
    }
}
