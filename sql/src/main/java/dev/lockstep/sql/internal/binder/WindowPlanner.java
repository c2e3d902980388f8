package dev.lockstep.sql.internal.binder;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Frame;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.plan.internal.WindowCall;
import dev.lockstep.sql.internal.binder.planning.ClausePlan;
import dev.lockstep.sql.internal.binder.planning.Placeholder;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.correlation.Apply;
import dev.lockstep.sql.internal.key.KeyInference;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/** Adds the operators for the window functions of one SELECT: one for each different window and frame. */
final class WindowPlanner {
    /** What the calls of one operator share. */
    private record Shape(List<Integer> partition, List<SortKey> order, Optional<Frame> frame, boolean ranks) {
        /** Ranks come last, where a filter on one can cut the rows before they are ranked. */
        int turn() {
            return frame.isEmpty() ? 0 : ranks ? 2 : 1;
        }
    }

    private final ClausePlan clausePlan;
    private final Map<Shape, Map<Expression, WindowCall>> calls = new LinkedHashMap<>();

    /** The columns of frames' edges that lie some days away in a zone whose clocks change. */
    private final Set<Integer> edgesInZone = new HashSet<>();

    private WindowPlanner(ClausePlan clausePlan) {
        this.clausePlan = clausePlan;
    }

    /** @param needs all that will be computed from the rows */
    static void compute(ClausePlan clausePlan, List<Expression> needs, List<SortTerm> inherited) {
        Map<Expression, Placeholder.Windowed> uses = clausePlan.placeholders().find(Placeholder.Windowed.class, needs);
        if (uses.isEmpty()) {
            return;
        } else if (PlanNode.Feedback.isReadBy(clausePlan.plan())) {
            throw clausePlan.location().unsupported("a window function over a recursive query's own rows");
        }
        Optional<List<Integer>> key = KeyInference.keyOf(clausePlan.plan());
        List<Integer> read = clausePlan.columnsBehind(Lists.concat(needs, SortTerm.values(inherited)));
        List<SortKey> firstTies = clausePlan.sortKeys(inherited);
        WindowPlanner windows = new WindowPlanner(clausePlan);
        uses.forEach((term, use) -> windows.add(term, use, firstTies));
        PlanNode rows = clausePlan.plan();
        boolean hasFrames = windows.calls.keySet().stream().anyMatch(shape -> shape.frame.isPresent());
        List<Integer> lastTies = key.orElseGet(() -> hasFrames ? windows.numberCopies(read) : List.of());
        List<SortKey> ties = Lists.concat(firstTies, Lists.map(lastTies, SortKey::ascending));
        windows.calls.keySet().stream()
                .sorted(Comparator.comparingInt(Shape::turn))
                .forEach(shape -> windows.compute(shape, rows, ties));
    }

    private void add(Expression term, Placeholder.Windowed use, List<SortKey> firstTies) {
        IntUnaryOperator column = clausePlan.columnsFor(use.inputs())::get;
        List<SortKey> order = SortKey.renumber(use.order(), column);
        for (int edge : use.frame().map(WindowPlanner::edgeColumns).orElse(List.of())) {
            if (use.inputs().get(edge) instanceof Expression.Call sum
                    && !sum.function().locale().zone().isFixed()) {
                edgesInZone.add(column.applyAsInt(edge));
            }
        }
        WindowCall call = use.call().renumber(column);
        if (use.frame().isEmpty()) {
            call = ((AggregateCall) call).thenBy(() -> Lists.concat(order, firstTies));
        }
        Shape shape = new Shape(
                Lists.renumber(use.partition(), column),
                use.frame().isEmpty() ? List.of() : order,
                use.frame().map(frame -> frame.renumber(column)),
                call instanceof WindowCall.Ranking);
        calls.computeIfAbsent(shape, unused -> new LinkedHashMap<>()).put(term, call);
    }

    /**
     * Makes a key for rows that have none, from the exact form of each column that is read and the number of the copy.
     */
    private List<Integer> numberCopies(List<Integer> read) {
        List<Expression> forms = Lists.pick(
                        Expressions.references(clausePlan.plan().types()), read)
                .stream()
                .filter(column -> column.type().hasVariants())
                .<Expression>map(column -> new Expression.Cast(column, Type.TEXT))
                .toList();
        List<Integer> columns = Lists.concat(read, clausePlan.columnsOf(forms));
        clausePlan.extend(new PassThrough.Copies(clausePlan.plan(), columns));
        return Lists.plus(columns, clausePlan.plan().width() - 1);
    }

    private void compute(Shape shape, PlanNode rows, List<SortKey> ties) {
        Map<Expression, WindowCall> shared = requireNonNull(calls.get(shape));
        List<WindowCall> all = List.copyOf(shared.values());
        if (shape.frame.isEmpty()) {
            clausePlan.extend(joinedToTotals(rows, shape.partition, Lists.map(all, AggregateCall.class::cast)));
        } else {
            Frame frame = shape.frame.get();
            List<SortKey> rest = SortKey.withoutRepeats(ties).stream()
                    .filter(tie -> !shape.partition.contains(tie.column())
                            && shape.order.stream().noneMatch(key -> key.settles(tie)))
                    .map(tie -> frame.reversed() ? tie.reversed() : tie)
                    .toList();
            Map<Integer, Integer> steady = new HashMap<>();
            edgeColumns(frame).stream()
                    .filter(edgesInZone::contains)
                    .distinct()
                    .forEach(edge -> steady.put(edge, neverGoingBack(edge, shape, rest)));
            clausePlan.extend(new PassThrough.Window(
                    clausePlan.plan(),
                    shape.partition,
                    shape.order,
                    rest,
                    frame.renumber(edge -> steady.getOrDefault(edge, edge)),
                    all));
        }
        int column = clausePlan.plan().width() - all.size();
        for (Expression term : shared.keySet()) {
            clausePlan.know(term, column++);
        }
    }

    private static List<Integer> edgeColumns(Frame frame) {
        return Stream.concat(frame.start().stream(), Stream.of(frame.end()))
                .filter(Frame.Value.class::isInstance)
                .map(edge -> ((Frame.Value) edge).column())
                .toList();
    }

    /**
     * Where the clocks change, a day before a later row can be an earlier time. As in PostgreSQL, the frame's edge then stays
     * where an earlier row has brought it. This adds a column with that value.
     */
    private int neverGoingBack(int edge, Shape shape, List<SortKey> ties) {
        SortKey key = shape.frame.orElseThrow().reversed() ? shape.order.get(0).reversed() : shape.order.get(0);
        AggregateCall furthest =
                AggregateCall.of(key.descending() ? AggregateFunction.MIN : AggregateFunction.MAX, edge);
        clausePlan.extend(new PassThrough.Window(
                clausePlan.plan(), shape.partition, List.of(key), ties, BoundWindow.THROUGH_PEERS, List.of(furthest)));
        List<Expression> columns = Expressions.references(clausePlan.plan().types());
        Expression isKnown = Expressions.not(new Expression.IsNull(columns.get(edge)));
        return clausePlan
                .columnsOf(List.of(Expressions.onlyIf(isKnown, columns.get(columns.size() - 1))))
                .get(0);
    }

    private PlanNode joinedToTotals(PlanNode rows, List<Integer> partition, List<AggregateCall> totals) {
        int width = clausePlan.plan().width();
        List<Expression> keys = Lists.pick(Expressions.references(rows.types()), partition);
        List<Expression> groups = Lists.map(
                Expressions.references(Lists.map(keys, Expression::type)), group -> Expressions.shift(group, width));
        return Apply.join(
                JoinKind.INNER,
                clausePlan.plan(),
                new PlanNode.Aggregate(rows, partition, totals),
                Apply.same(keys, groups));
    }
}
