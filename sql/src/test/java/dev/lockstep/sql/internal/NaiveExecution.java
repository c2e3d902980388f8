package dev.lockstep.sql.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.block.Batch;
import dev.lockstep.operators.internal.block.BatchBuilder;
import dev.lockstep.operators.internal.block.Block;
import dev.lockstep.operators.internal.expression.Evaluator;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expression.Literal;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.expression.Functions;
import dev.lockstep.operators.internal.plan.AggregateCall;
import dev.lockstep.operators.internal.plan.Plan;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs a plan once, by its definition and with nested loops, so that plans can be checked without the operators. */
record NaiveExecution(Function<Plan.Scan, List<List<Literal>>> tables) {
    List<List<Literal>> rows(Plan plan) {
        if (plan instanceof Plan.Scan scan) {
            return tables.apply(scan);
        } else if (plan instanceof Plan.Filter filter) {
            return rows(filter.input()).stream()
                    .filter(row -> passes(filter.condition(), row))
                    .toList();
        } else if (plan instanceof Plan.Project project) {
            return project(project);
        } else if (plan instanceof Plan.UnionAll) {
            return plan.inputs().stream().flatMap(input -> rows(input).stream()).toList();
        } else if (plan instanceof Plan.Join join) {
            return join(join);
        }
        return plan instanceof Plan.Aggregate aggregate ? aggregate(aggregate) : List.of(List.of());
    }

    /** All rows go through the evaluator as one batch, as they do in the engine. */
    private List<List<Literal>> project(Plan.Project project) {
        BatchBuilder builder = new BatchBuilder(project.input().types());
        for (List<Literal> row : rows(project.input())) {
            builder.add(RowWriter.rowOf(row.stream().map(Literal::value).toList()), 0, 1);
        }
        Batch batch = builder.take();
        if (batch == null) {
            return List.of();
        }
        List<Block> columns = project.expressions().stream()
                .map(new Evaluator(batch)::evaluate)
                .toList();
        List<Type> types = project.types();
        return IntStream.range(0, batch.size())
                .mapToObj(row -> IntStream.range(0, types.size())
                        .mapToObj(i -> cell(columns.get(i), row, types.get(i)))
                        .toList())
                .toList();
    }

    private static Literal cell(Block column, int row, Type type) {
        if (column.error(row) != null) {
            throw column.error(row);
        }
        return Literal.of(column.isNull(row) ? null : column.get(row), type);
    }

    private List<List<Literal>> join(Plan.Join join) {
        List<List<Literal>> rights = rows(join.right());
        List<List<Literal>> unmatched = new ArrayList<>(rights);
        List<List<Literal>> result = new ArrayList<>();
        for (List<Literal> left : rows(join.left())) {
            List<List<Literal>> matches =
                    rights.stream().filter(right -> matches(join, left, right)).toList();
            unmatched.removeAll(matches);
            matches.forEach(right -> result.add(concat(left, right)));
            if (matches.isEmpty() && join.kind().keepsLeft()) {
                result.add(concat(left, nulls(join.right())));
            }
        }
        if (join.kind().keepsRight()) {
            unmatched.forEach(right -> result.add(concat(nulls(join.left()), right)));
        }
        return result;
    }

    private static boolean matches(Plan.Join join, List<Literal> left, List<Literal> right) {
        return IntStream.range(0, join.leftKeys().size())
                        .allMatch(i -> holds(
                                "=",
                                left.get(join.leftKeys().get(i)),
                                right.get(join.rightKeys().get(i))))
                && passes(join.condition().orElse(Expressions.TRUE), concat(left, right));
    }

    private List<List<Literal>> aggregate(Plan.Aggregate aggregate) {
        Map<List<Object>, List<List<Literal>>> groups = new LinkedHashMap<>();
        if (aggregate.groupBy().isEmpty()) {
            groups.put(List.of(), new ArrayList<>());
        }
        for (List<Literal> row : rows(aggregate.input())) {
            List<Object> key = aggregate.groupBy().stream()
                    .map(column -> canonical(row.get(column)))
                    .toList();
            groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(row);
        }
        List<Type> types = aggregate.input().types();
        return groups.values().stream()
                .map(group -> concat(
                        aggregate.groupBy().stream()
                                .map(column -> group.get(0).get(column))
                                .toList(),
                        aggregate.calls().stream()
                                .map(call -> call(call, call.type(types), group))
                                .toList()))
                .toList();
    }

    private static Literal call(AggregateCall call, Type type, List<List<Literal>> group) {
        if (call.argument().isEmpty()) {
            return Literal.of((long) group.size(), type);
        }
        Set<Object> seen = new HashSet<>();
        List<Literal> values = group.stream()
                .map(row -> row.get(call.argument().getAsInt()))
                .filter(value -> value.value() != null && (!call.distinct() || seen.add(canonical(value))))
                .toList();
        Literal count = Literal.of((long) values.size(), Type.BIGINT);
        Stream<Literal> typed = values.stream().map(value -> Evaluator.constant(new Expression.Cast(value, type)));
        Optional<Literal> result = switch (call.function()) {
            case COUNT -> Optional.of(count);
            case SUM -> typed.reduce((a, b) -> apply("+", a, b));
            case AVG ->
                typed.reduce((a, b) -> apply("+", a, b)).map(sum -> apply("/", sum, new Expression.Cast(count, type)));
            case MIN -> typed.reduce((a, b) -> holds("<", a, b) ? a : b);
            case MAX -> typed.reduce((a, b) -> holds(">", a, b) ? a : b);
        };
        return result.orElse(Literal.of(null, type));
    }

    private static Object canonical(Literal cell) {
        return cell.value() instanceof BigDecimal number ? number.stripTrailingZeros() : cell.cellHex();
    }

    /** A conjunct that is false or null excuses the errors of the others. */
    private static boolean passes(Expression condition, List<Literal> row) {
        LockstepException error = null;
        for (Expression conjunct : Expressions.conjuncts(condition)) {
            try {
                if (!value(conjunct, row).equals(Expressions.TRUE)) {
                    return false;
                }
            } catch (LockstepException e) {
                error = e;
            }
        }
        if (error != null) {
            throw error;
        }
        return true;
    }

    private static boolean holds(String comparison, Literal left, Literal right) {
        return apply(comparison, left, right).equals(Expressions.TRUE);
    }

    private static Literal apply(String operator, Expression left, Expression right) {
        return Evaluator.constant(Functions.call(operator, left, right));
    }

    private static Literal value(Expression expression, List<Literal> row) {
        return Evaluator.constant(Expressions.substitute(expression, List.copyOf(row)));
    }

    private static List<Literal> nulls(Plan plan) {
        return plan.types().stream().map(type -> Literal.of(null, type)).toList();
    }

    private static List<Literal> concat(List<Literal> left, List<Literal> right) {
        return Stream.concat(left.stream(), right.stream()).toList();
    }
}
