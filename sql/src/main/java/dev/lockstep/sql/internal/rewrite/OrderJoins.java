package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
        /** A key on which one part can only take rows from the other, as IN and EXISTS do. */
        SEMI_JOIN,
        KEY,
        FALLIBLE_KEY,
        CONDITION,
        NONE
    }

    /** Some inputs, already joined. Its columns are known by their index in the nest as written. */
    private record Part(PlanNode plan, List<Integer> columns) {}

    /** Two parts by their index, and the conjunct that links them. */
    private record Pair(
            Link link, int first, int second, @Nullable Expression conjunct) {}

    private final List<Part> parts = new ArrayList<>();
    private final List<Expression> conjuncts = new ArrayList<>();

    private OrderJoins() {}

    static PlanNode apply(PlanNode plan) {
        return isNest(plan) ? new OrderJoins().reorder(plan) : plan.mapInputs(OrderJoins::apply);
    }

    private static boolean isNest(PlanNode plan) {
        return plan instanceof PlanNode.Filter filter
                ? isNest(filter.input())
                : plan instanceof PlanNode.Join join && join.kind() == JoinKind.INNER;
    }

    private PlanNode reorder(PlanNode nest) {
        gather(nest, 0);
        while (parts.size() > 1) {
            join(bestPair());
        }
        Part whole = parts.get(0);
        List<Expression> writtenOrder = over(whole.columns(), Expressions.references(nest.types()));
        return new PlanNode.Project(whole.plan(), writtenOrder);
    }

    private void gather(PlanNode plan, int offset) {
        if (!isNest(plan)) {
            parts.add(new Part(
                    apply(plan),
                    IntStream.range(offset, offset + plan.width()).boxed().toList()));
        } else if (plan instanceof PlanNode.Filter filter) {
            gather(filter.input(), offset);
            conjuncts.addAll(Expressions.conjuncts(Expressions.shift(filter.condition(), offset)));
        } else if (plan instanceof PlanNode.Join join) {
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
        pairs.addAll(IntStream.range(0, parts.size())
                .mapToObj(part -> asSemiJoin(part, pairs))
                .flatMap(Optional::stream)
                .toList());
        return Collections.min(
                pairs,
                Comparator.comparing(Pair::link).thenComparingInt(Pair::first).thenComparingInt(Pair::second));
    }

    /**
     * Finds whether a part only filters another, as the subquery of IN or EXISTS does. It must be a set of distinct
     * rows that is linked to one part alone, by all its columns but flags. If it has a join itself, that may repeat the
     * rest of this nest, which is shared only if it keeps its order.
     */
    private Optional<Pair> asSemiJoin(int index, List<Pair> pairs) {
        Part part = parts.get(index);
        if (!(part.plan() instanceof PlanNode.Aggregate set) || !set.calls().isEmpty() || hasJoin(set)) {
            return Optional.empty();
        }
        Set<Pair> partners = new HashSet<>();
        BitSet keyed = new BitSet();
        for (Pair pair : pairs) {
            if (pair.conjunct() != null && (pair.first() == index || pair.second() == index)) {
                partners.add(new Pair(Link.SEMI_JOIN, pair.first(), pair.second(), null));
                if (pair.link() == Link.KEY) {
                    keyed.or(Expressions.columns(pair.conjunct()));
                }
            }
        }
        boolean isUnique = IntStream.range(0, set.width())
                .allMatch(column -> keyed.get(part.columns().get(column))
                        || set.types().get(column).kind() == Kind.BOOLEAN);
        return isUnique && !keyed.isEmpty() && partners.size() == 1
                ? partners.stream().findFirst()
                : Optional.empty();
    }

    private static boolean hasJoin(PlanNode plan) {
        return plan instanceof PlanNode.Join || plan.inputs().stream().anyMatch(OrderJoins::hasJoin);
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
