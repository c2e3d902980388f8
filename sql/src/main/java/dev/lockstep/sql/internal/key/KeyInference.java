package dev.lockstep.sql.internal.key;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Derives {@link RowFacts} from the tables up, for a plan as written: its joins have conditions but no keys. */
public final class KeyInference {
    private final ToIntFunction<PlanNode.Aggregate> writtenGroupColumns;

    private KeyInference(ToIntFunction<PlanNode.Aggregate> writtenGroupColumns) {
        this.writtenGroupColumns = writtenGroupColumns;
    }

    /** @param writtenGroupColumns how many of an aggregate's grouping columns belong in a key */
    public static Schema schemaOf(
            PlanNode plan, List<String> names, ToIntFunction<PlanNode.Aggregate> writtenGroupColumns) {
        RowFacts facts = new KeyInference(writtenGroupColumns).derive(plan);
        List<Type> types = plan.types();
        List<Column> columns = IntStream.range(0, names.size())
                .mapToObj(i -> new Column(names.get(i), types.get(i), !facts.isNeverNull(i)))
                .toList();
        return new Schema(columns, KeyChoice.of(facts));
    }

    /**
     * The key by which tied rows are ordered. A later release must find the same one, or the rows of stored views would
     * change.
     */
    public static Optional<List<Integer>> keyOf(PlanNode plan) {
        return KeyChoice.of(ofAllGroups().derive(plan));
    }

    public static boolean isNeverNull(PlanNode plan, Expression value) {
        return ofAllGroups().derive(plan).isNeverNull(value);
    }

    private static KeyInference ofAllGroups() {
        return new KeyInference(aggregate -> aggregate.groupBy().size());
    }

    private RowFacts derive(PlanNode plan) {
        if (plan instanceof PlanNode.Scan scan) {
            return scan(scan.relation().schema(), scan.keyCollations());
        } else if (plan instanceof PlanNode.Filter filter) {
            return filter(derive(filter.input()), filter.condition());
        } else if (plan instanceof PlanNode.Project project) {
            RowFacts input = derive(project.input());
            List<RowFacts.Cell> cells =
                    project.expressions().stream().map(input::compute).toList();
            return new RowFacts(input.dependencies(), input.row(), cells, input.candidates());
        } else if (plan instanceof PlanNode.Join join) {
            return join(join);
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return aggregate(aggregate);
        } else if (plan instanceof PlanNode.UnionAll union) {
            List<RowFacts> branches = union.inputs().stream().map(this::derive).toList();
            return fresh(
                    new Dependencies(),
                    union.types(),
                    column -> branches.stream().allMatch(branch -> branch.isNeverNull(column)));
        }
        return plan instanceof PassThrough node
                ? PassThroughFacts.of(node, derive(node.input()))
                : withoutInputFacts(plan);
    }

    private static RowFacts withoutInputFacts(PlanNode plan) {
        if (plan instanceof PlanNode.Values values) {
            RowFacts facts = fresh(
                    new Dependencies(),
                    plan.types(),
                    column -> values.rows().stream()
                            .allMatch(row -> row.get(column).value() != null));
            return values.rows().size() == 1 ? facts.withKey(List.of(), 0) : facts;
        }
        RowFacts facts = RowFacts.unrelated(new Dependencies(), plan.types());
        return plan instanceof PlanNode.Recursive recursive && recursive.distinct()
                ? facts.withKey(Lists.range(0, plan.width()), plan.width())
                : facts;
    }

    private static RowFacts scan(Schema schema, Map<Integer, TextOrder> keyCollations) {
        RowFacts facts = fresh(
                new Dependencies(),
                schema.types(),
                column -> !schema.columns().get(column).nullable());
        return schema.key()
                .map(key -> facts.withKey(key, key.size()).withLooseKey(key, keyCollations))
                .orElse(facts);
    }

    private static RowFacts filter(RowFacts facts, Expression condition) {
        Dependencies dependencies = facts.dependencies();
        Expressions.nullRejected(condition).stream().forEach(column -> dependencies.setNeverNull(facts.value(column)));
        for (List<Expression> sides : equalities(condition)) {
            dependencies.equate(
                    facts.compute(sides.get(0)).value(),
                    facts.compute(sides.get(1)).value());
        }
        return facts;
    }

    /** The input's rules go on holding, as if one row of each group stood for it. */
    private RowFacts aggregate(PlanNode.Aggregate aggregate) {
        RowFacts input = derive(aggregate.input());
        List<Integer> groupBy = aggregate.groupBy();
        IntPredicate neverNull = column -> {
            if (column < groupBy.size()) {
                return input.isNeverNull(groupBy.get(column));
            }
            AggregateCall call = aggregate.calls().get(column - groupBy.size());
            return call.function() == AggregateFunction.COUNT
                    || (!groupBy.isEmpty()
                            && !call.function().canGiveNull()
                            && call.gate().stream().allMatch(input::isNeverNull));
        };
        RowFacts groups =
                fresh(groupBy.isEmpty() ? new Dependencies() : input.dependencies(), aggregate.types(), neverNull);
        for (int i = 0; i < groupBy.size(); i++) {
            groups.dependencies().equate(groups.value(i), input.value(groupBy.get(i)));
        }
        return groups.withLooseKey(Lists.range(0, groupBy.size()), aggregate.collations())
                .withKey(
                        IntStream.range(0, groupBy.size()).boxed().toList(), writtenGroupColumns.applyAsInt(aggregate));
    }

    private RowFacts join(PlanNode.Join join) {
        RowFacts left = derive(join.left());
        RowFacts right = derive(join.right());
        int leftWidth = left.cells().size();
        Expression on = join.condition().orElse(Expressions.TRUE);
        Dependencies both = new Dependencies();
        switch (join.kind()) {
            case INNER -> {
                both.addAll(left.dependencies());
                both.addAll(right.dependencies());
            }
            case LEFT -> oneSided(both, new Side(left, 0), new Side(right, leftWidth), on);
            case RIGHT -> oneSided(both, new Side(right, leftWidth), new Side(left, 0), on);
            case FULL -> {
                both.addPadded(left.dependencies());
                both.addPadded(right.dependencies());
            }
        }
        Variable row = RowFacts.unrelated(both, List.of()).row();
        both.add(List.of(left.row(), right.row()), row);
        both.add(row, left.row());
        both.add(row, right.row());
        return new RowFacts(
                both,
                row,
                Stream.concat(left.cells().stream(), right.cells().stream()).toList(),
                Stream.concat(left.candidates().stream(), right.candidates().stream())
                        .toList());
    }

    /** An input of a join, whose columns start at an offset. */
    private record Side(RowFacts facts, int offset) {
        boolean has(Expression expression) {
            return Expressions.readsOnly(
                    expression, offset, offset + facts.cells().size());
        }

        Variable value(Expression expression) {
            return facts.compute(Expressions.shift(expression, -offset)).value();
        }
    }

    /** A kept row is either padded or matched, and an equality in ON fixes a value of its matches, not the reverse. */
    private static void oneSided(Dependencies both, Side kept, Side optional, Expression on) {
        Map<Variable, List<Variable>> fixedBy = new LinkedHashMap<>();
        for (List<Expression> sides : equalities(on)) {
            for (int i = 0; i < 2; i++) {
                if (kept.has(sides.get(i)) && optional.has(sides.get(1 - i))) {
                    fixedBy.computeIfAbsent(kept.value(sides.get(i)), value -> new ArrayList<>())
                            .add(optional.value(sides.get(1 - i)));
                }
            }
        }
        both.addAll(kept.facts().dependencies());
        Variable padded = both.addPadded(optional.facts().dependencies());
        both.add(kept.facts().row(), padded);
        fixedBy.forEach((value, matches) -> matches.forEach(match -> both.add(List.of(value, padded), match)));
    }

    private static List<List<Expression>> equalities(Expression condition) {
        return Expressions.conjuncts(condition).stream()
                .filter(Expressions::isEquality)
                .map(Expression::operands)
                .toList();
    }

    private static RowFacts fresh(Dependencies dependencies, List<Type> types, IntPredicate neverNull) {
        RowFacts facts = RowFacts.unrelated(dependencies, types);
        IntStream.range(0, types.size())
                .filter(neverNull)
                .forEach(column -> dependencies.setNeverNull(facts.value(column)));
        return facts;
    }
}
