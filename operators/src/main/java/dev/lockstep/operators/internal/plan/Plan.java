package dev.lockstep.operators.internal.plan;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A query over bags of rows. Columns are known by their index, and have names only for people. */
public sealed interface Plan {
    List<Plan> inputs();

    List<Type> types();

    /** Names for the columns, derived from what they hold, for plans and error messages. */
    List<String> labels();

    /** Some columns of a table or view, by ascending index. */
    record Scan(Relation relation, List<Integer> columns) implements Plan {
        public Scan {
            columns = List.copyOf(columns);
            if (!columns.equals(List.copyOf(new TreeSet<>(columns)))) {
                throw new IllegalArgumentException("the columns of a scan must ascend: " + columns);
            }
        }

        @Override
        public List<Plan> inputs() {
            return List.of();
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

    /** One row without columns, which a SELECT without FROM reads. */
    record SingleRow() implements Plan {
        @Override
        public List<Plan> inputs() {
            return List.of();
        }

        @Override
        public List<Type> types() {
            return List.of();
        }

        @Override
        public List<String> labels() {
            return List.of();
        }
    }

    /** The rows for which the condition is true. A row that one conjunct rejects raises no error in another. */
    record Filter(Plan input, Expression condition) implements Plan {
        @Override
        public List<Plan> inputs() {
            return List.of(input);
        }

        @Override
        public List<Type> types() {
            return input.types();
        }

        @Override
        public List<String> labels() {
            return input.labels();
        }
    }

    record Project(Plan input, List<Expression> expressions) implements Plan {
        public Project {
            expressions = List.copyOf(expressions);
        }

        @Override
        public List<Plan> inputs() {
            return List.of(input);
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

    /** All rows of all inputs, which have the same kinds of column. */
    record UnionAll(List<Plan> inputs, List<Type> types) implements Plan {
        public UnionAll {
            inputs = List.copyOf(inputs);
            types = List.copyOf(types);
            for (Plan input : inputs) {
                requireSameKinds(input.types(), types);
            }
        }

        @Override
        public List<String> labels() {
            return inputs.get(0).labels();
        }
    }

    /**
     * The left columns, then the right, of the pairs whose keys are equal and not null and that pass the condition.
     * Without keys, every pair is a candidate.
     *
     * @param condition over the joined columns. It belongs to outer joins: an inner join is faster under a filter.
     */
    record Join(
            JoinKind kind,
            Plan left,
            Plan right,
            List<Integer> leftKeys,
            List<Integer> rightKeys,
            Optional<Expression> condition)
            implements Plan {
        public Join {
            leftKeys = List.copyOf(leftKeys);
            rightKeys = List.copyOf(rightKeys);
            requireSameKinds(pick(left.types(), leftKeys), pick(right.types(), rightKeys));
        }

        @Override
        public List<Plan> inputs() {
            return List.of(left, right);
        }

        @Override
        public List<Type> types() {
            return Stream.concat(left.types().stream(), right.types().stream()).toList();
        }

        @Override
        public List<String> labels() {
            return Stream.concat(left.labels().stream(), right.labels().stream())
                    .toList();
        }
    }

    /**
     * The grouping columns, then the calls, for each group. Without grouping columns there is always exactly one row.
     * Without calls this is DISTINCT.
     */
    record Aggregate(Plan input, List<Integer> groupBy, List<AggregateCall> calls) implements Plan {
        public Aggregate {
            groupBy = List.copyOf(groupBy);
            calls = List.copyOf(calls);
        }

        @Override
        public List<Plan> inputs() {
            return List.of(input);
        }

        @Override
        public List<Type> types() {
            List<Type> types = input.types();
            return Stream.concat(pick(types, groupBy).stream(), calls.stream().map(call -> call.type(types)))
                    .toList();
        }

        @Override
        public List<String> labels() {
            List<String> names = input.labels();
            return Stream.concat(pick(names, groupBy).stream(), calls.stream().map(call -> call.text(names)))
                    .toList();
        }
    }

    private static <T> List<T> pick(List<T> all, List<Integer> indexes) {
        return indexes.stream().map(all::get).toList();
    }

    private static void requireSameKinds(List<Type> some, List<Type> others) {
        if (!some.stream()
                .map(Type::kind)
                .toList()
                .equals(others.stream().map(Type::kind).toList())) {
            throw new IllegalArgumentException(some + " does not match " + others);
        }
    }
}
