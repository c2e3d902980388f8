package dev.lockstep.plan.internal;

import static dev.lockstep.plan.internal.Lists.pick;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A query over bags of rows. Columns are known by their index, and have names only for people. */
public sealed interface PlanNode
        permits PlanNode.Leaf,
                PlanNode.Project,
                PlanNode.UnionAll,
                PlanNode.Join,
                PlanNode.Aggregate,
                PlanNode.Recursive,
                PlanNode.UserOperator,
                PassThrough {

    List<PlanNode> inputs();

    /** The same operator over other inputs, whose columns are in the same places. */
    PlanNode withInputs(List<PlanNode> newInputs);

    List<Type> types();

    /** Names for the columns, derived from what they hold, for plans and error messages. */
    List<String> labels();

    default int width() {
        return types().size();
    }

    default PlanNode mapInputs(UnaryOperator<PlanNode> change) {
        List<PlanNode> changed = new ArrayList<>();
        for (PlanNode input : inputs()) {
            changed.add(change.apply(input));
        }
        return withInputs(changed);
    }

    /** Whether this plan, or any beneath it, passes a test. */
    default boolean contains(Predicate<PlanNode> test) {
        for (PlanNode input : inputs()) {
            if (input.contains(test)) {
                return true;
            }
        }
        return test.test(this);
    }

    sealed interface Leaf extends PlanNode {
        @Override
        default List<PlanNode> inputs() {
            return List.of();
        }

        @Override
        default PlanNode withInputs(List<PlanNode> newInputs) {
            return this;
        }

        @Override
        default List<String> labels() {
            return IntStream.rangeClosed(1, width()).mapToObj(i -> "column" + i).toList();
        }
    }

    /**
     * Some columns of a table or view, by ascending index.
     *
     * @param keyCollations by their place in the relation's key, those under which different texts are equal. Only key inference reads them.
     */
    record Scan(Relation relation, List<Integer> columns, Map<Integer, TextOrder> keyCollations) implements Leaf {
        public Scan(Relation relation, List<Integer> columns) {
            this(relation, columns, Map.of());
        }

        public Scan {
            columns = List.copyOf(columns);
            if (!columns.equals(List.copyOf(new TreeSet<>(columns)))) {
                throw new IllegalArgumentException("the columns of a scan must ascend: " + columns);
            }
        }

        @Override
        public List<Type> types() {
            return pick(relation.schema().types(), columns);
        }

        @Override
        public List<String> labels() {
            return pick(relation.schema().names(), columns);
        }
    }

    record Values(List<Type> types, List<List<Expression.Literal>> rows) implements Leaf {
        /** One row without columns, which a SELECT without FROM reads. */
        public static final PlanNode SINGLE_ROW = new Values(List.of(), List.of(List.of()));
    }

    record Project(PlanNode input, List<Expression> expressions) implements PlanNode {
        public Project {
            expressions = List.copyOf(expressions);
        }

        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public PlanNode withInputs(List<PlanNode> newInputs) {
            return new Project(newInputs.get(0), expressions);
        }

        @Override
        public List<Type> types() {
            return expressions.stream().map(Expression::type).toList();
        }

        @Override
        public List<String> labels() {
            List<String> names = input.labels();
            return expressions.stream()
                    .map(expression -> abridged(expression.text(names)))
                    .toList();
        }

        /** Labels nest, so without a limit they could double in length at each level. */
        private static String abridged(String label) {
            return label.length() <= 80 ? label : label.substring(0, 77) + "...";
        }
    }

    /** The rows for which the condition is true. A row that one conjunct rejects raises no error in another. */
    record Filter(PlanNode input, Expression condition) implements PassThrough {
        @Override
        public PassThrough over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Filter(newInput, Expressions.renumber(condition, newIndex));
        }
    }

    /** All rows of all inputs, which have the same kinds of column. */
    record UnionAll(List<PlanNode> inputs, List<Type> types) implements PlanNode {
        public UnionAll {
            inputs = List.copyOf(inputs);
            types = List.copyOf(types);
            for (PlanNode input : inputs) {
                requireSameKinds(input.types(), types);
            }
        }

        @Override
        public PlanNode withInputs(List<PlanNode> newInputs) {
            return new UnionAll(newInputs, types);
        }

        @Override
        public List<String> labels() {
            return inputs.get(0).labels();
        }
    }

    /**
     * The left columns, then the right, of the pairs whose keys match and that pass the condition. Without keys, every
     * pair is a candidate.
     *
     * @param condition over the joined columns. It belongs to outer joins: an inner join is faster under a filter.
     */
    record Join(JoinKind kind, PlanNode left, PlanNode right, List<JoinKey> keys, Optional<Expression> condition)
            implements PlanNode {
        public Join {
            keys = List.copyOf(keys);
            if (!keys.isEmpty()) {
                requireSameKinds(
                        pick(left.types(), keys.stream().map(JoinKey::left).toList()),
                        pick(right.types(), keys.stream().map(JoinKey::right).toList()));
            }
        }

        public List<Integer> leftKeys() {
            return keys.stream().map(JoinKey::left).toList();
        }

        public List<Integer> rightKeys() {
            return keys.stream().map(JoinKey::right).toList();
        }

        @Override
        public List<PlanNode> inputs() {
            return List.of(left, right);
        }

        @Override
        public PlanNode withInputs(List<PlanNode> newInputs) {
            return new Join(kind, newInputs.get(0), newInputs.get(1), keys, condition);
        }

        @Override
        public List<Type> types() {
            return Lists.concat(left.types(), right.types());
        }

        @Override
        public List<String> labels() {
            return Lists.concat(left.labels(), right.labels());
        }
    }

    /**
     * The grouping columns, then the calls, for each group. Without grouping columns there is always exactly one row.
     * Without calls this is DISTINCT.
     *
     * @param collations by their place among the grouping columns, those under which different texts are equal. A group shows the least of its forms.
     */
    record Aggregate(
            PlanNode input, List<Integer> groupBy, List<AggregateCall> calls, Map<Integer, TextOrder> collations)
            implements PlanNode {
        public Aggregate {
            groupBy = List.copyOf(groupBy);
            calls = List.copyOf(calls);
            Map<Integer, TextOrder> loose = new TreeMap<>(collations);
            loose.values().removeIf(TextOrder::isDeterministic);
            collations = Collections.unmodifiableMap(loose);
        }

        public Aggregate(PlanNode input, List<Integer> groupBy, List<AggregateCall> calls) {
            this(input, groupBy, calls, Map.of());
        }

        public TextOrder collation(int place) {
            return collations.getOrDefault(place, TextOrder.CODE_POINT);
        }

        public BitSet columnsRead() {
            BitSet read = new BitSet();
            PlanNode unused = over(input, column -> {
                read.set(column);
                return column;
            });
            return read;
        }

        /** The same aggregate over an input whose columns have moved. */
        public Aggregate over(PlanNode newInput, IntUnaryOperator newIndex) {
            return new Aggregate(
                    newInput,
                    Lists.renumber(groupBy, newIndex),
                    Lists.map(calls, call -> call.renumber(newIndex)),
                    collations);
        }

        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public PlanNode withInputs(List<PlanNode> newInputs) {
            return new Aggregate(newInputs.get(0), groupBy, calls, collations);
        }

        @Override
        public List<Type> types() {
            List<Type> types = input.types();
            return Lists.concat(pick(types, groupBy), Lists.map(calls, call -> call.type(types)));
        }

        @Override
        public List<String> labels() {
            List<String> names = input.labels();
            return Lists.concat(pick(names, groupBy), Lists.map(calls, call -> call.text(names)));
        }
    }

    /**
     * The rows of the base, and all that the step makes of them, round after round.
     *
     * @param step reads the rows so far as {@link Feedback}, and gives each new row after the round that it came from
     * @param distinct whether a row that is there already is dropped
     */
    record Recursive(PlanNode base, PlanNode step, boolean distinct) implements PlanNode {
        @Override
        public List<PlanNode> inputs() {
            return List.of(base, step);
        }

        @Override
        public PlanNode withInputs(List<PlanNode> newInputs) {
            return new Recursive(newInputs.get(0), newInputs.get(1), distinct);
        }

        @Override
        public List<Type> types() {
            return base.types();
        }

        @Override
        public List<String> labels() {
            return base.labels();
        }
    }

    /** The rows of the nearest {@link Recursive} above, each after the number of its round. */
    record Feedback(List<Type> types, List<String> labels) implements Leaf {
        /** Whether a plan reads the rows of a recursion that it is part of. */
        public static boolean isReadBy(PlanNode plan) {
            return plan instanceof Feedback
                    || (!(plan instanceof Recursive) && plan.inputs().stream().anyMatch(Feedback::isReadBy));
        }
    }

    /**
     * The rows that a user's stateful operator emits.
     *
     * @param input has exactly the columns that the operator declares
     * @param lookups for each table that the operator names, its key and the columns that are read. They are no inputs,
     *     since a backfill reads only the rows that the operator asks for.
     */
    record UserOperator(PlanNode input, RegisteredFunction function, List<Scan> lookups) implements PlanNode {
        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public PlanNode withInputs(List<PlanNode> newInputs) {
            return new UserOperator(newInputs.get(0), function, lookups);
        }

        @Override
        public List<Type> types() {
            return Lists.map(function.declaration().results(), Column::type);
        }

        @Override
        public List<String> labels() {
            return Lists.map(function.declaration().results(), Column::name);
        }
    }

    private static void requireSameKinds(List<Type> some, List<Type> others) {
        if (!Lists.map(some, Type::kind).equals(Lists.map(others, Type::kind))) {
            throw new IllegalArgumentException(some + " does not match " + others);
        }
    }
}
