package dev.lockstep.sql.internal.binder.planning;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.correlation.Apply;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** UNION, INTERSECT and EXCEPT. The last two count each row's copies on either side. */
public final class SetOperations {
    private static final Expression ZERO = Expression.Literal.of(0L, Type.BIGINT);
    private static final Expression NOTHING = Expression.Literal.of(null, Type.BOOLEAN);

    private SetOperations() {}

    public static BoundQuery combine(BoundQuery left, QuerySyntax.Branch branch, BoundQuery right) {
        Location location = branch.query().location();
        List<Type> types = commonTypes(left, branch, right);
        PlanNode first = converted(left, types);
        PlanNode second = converted(right, types);
        List<BoundColumn> fields = mergedFields(left, right, types);
        PlanNode plan;
        if (branch.operator() == QuerySyntax.SetOperator.UNION) {
            PlanNode all = new PlanNode.UnionAll(
                    Lists.concat(branches(first, !branch.all()), branches(second, !branch.all())), types);
            plan = branch.all() ? all : distinct(all, equalities(fields, types), location);
        } else if (PlanNode.Feedback.isReadBy(first) || PlanNode.Feedback.isReadBy(second)) {
            throw location.unsupported("reading a recursive query in its own " + branch.operator());
        } else {
            plan = byCounts(first, branch, second, types, equalities(fields, types));
        }
        return BoundQuery.of(PlanLimits.checked(plan, location), fields);
    }

    /** The left branch's columns, each with the collation that both branches give it. */
    public static List<BoundColumn> mergedFields(BoundQuery left, BoundQuery right, List<Type> types) {
        return Lists.map(Lists.range(0, types.size()), i -> {
            BoundColumn field = left.fields().get(i);
            return field.under(CollationDerivation.of(
                            List.of(field.value(), right.fields().get(i).value()))
                    .ofColumn());
        });
    }

    private static List<TextOrder> equalities(List<BoundColumn> fields, List<Type> types) {
        return Lists.map(Lists.range(0, types.size()), i -> {
            BoundValue value = fields.get(i).value();
            return value.collation().equality(types.get(i), value.location());
        });
    }

    public static Map<Integer, TextOrder> byPlace(List<TextOrder> collations) {
        return Lists.range(0, collations.size()).stream()
                .filter(place -> !collations.get(place).isCodePoint())
                .collect(Collectors.toMap(place -> place, collations::get));
    }

    /** The rows of a UNION ALL come branch by branch, which matters to a LIMIT or an aggregate without an ORDER BY. */
    public static BoundQuery inBranchOrder(BoundQuery combined) {
        if (!(combined.input() instanceof PlanNode.UnionAll union)) {
            return combined;
        }
        List<PlanNode> numbered = new ArrayList<>();
        for (PlanNode branch : union.inputs()) {
            Expression number = Expression.Literal.of((long) numbered.size(), Type.BIGINT);
            numbered.add(new PlanNode.Project(branch, Lists.plus(Expressions.references(branch.types()), number)));
        }
        return new BoundQuery(
                new PlanNode.UnionAll(numbered, Lists.plus(union.types(), Type.BIGINT)),
                combined.fields(),
                List.of(SortTerm.ascending(new Expression.ColumnRef(union.width(), Type.BIGINT))));
    }

    /** PostgreSQL settles types two branches at a time, from the left. */
    public static List<Type> commonTypes(BoundQuery left, QuerySyntax.Branch branch, BoundQuery right) {
        String construct = branch.operator().name();
        if (left.fields().size() != right.fields().size()) {
            throw branch.query()
                    .location()
                    .invalid("each branch of a " + construct + " must have the same number of columns");
        }
        return Lists.map(Lists.range(0, left.fields().size()), i -> {
            BoundValue second = right.fields().get(i).value();
            Type type =
                    Coercion.commonType(construct, List.of(left.fields().get(i).value(), second), second.location());
            if (!type.isOrdered() && !(branch.all() && branch.operator() == QuerySyntax.SetOperator.UNION)) {
                throw second.location()
                        .error(ErrorCode.SQL_TYPE_MISMATCH, construct + " cannot compare values of type " + type);
            }
            return type;
        });
    }

    public static PlanNode converted(BoundQuery query, List<Type> types) {
        List<Expression> values = Lists.map(
                Lists.range(0, types.size()),
                i -> Coercion.toType(query.fields().get(i).value(), types.get(i)));
        return values.equals(Expressions.references(query.input().types()))
                ? query.input()
                : new PlanNode.Project(query.input(), values);
    }

    /**
     * Flattens nested unions into one list of branches. If the outer union drops duplicates, the inner ones need not.
     */
    private static List<PlanNode> branches(PlanNode plan, boolean dropsRepeats) {
        if (dropsRepeats
                && plan instanceof PlanNode.Aggregate distinct
                && distinct.calls().isEmpty()
                && distinct.collations().isEmpty()
                && distinct.input() instanceof PlanNode.UnionAll union
                && distinct.groupBy().equals(Lists.range(0, union.width()))) {
            return union.inputs();
        }
        return plan instanceof PlanNode.UnionAll ? plan.inputs() : List.of(plan);
    }

    public static PlanNode distinct(PlanNode rows, List<TextOrder> collations, Location location) {
        if (rows.width() == 0) {
            throw location.unsupported("comparing rows without columns");
        }
        return new PlanNode.Aggregate(rows, Lists.range(0, rows.width()), List.of(), byPlace(collations));
    }

    private static PlanNode byCounts(
            PlanNode left, QuerySyntax.Branch branch, PlanNode right, List<Type> types, List<TextOrder> collations) {
        int width = types.size();
        PlanNode both = new PlanNode.UnionAll(
                List.of(marked(left, Expressions.TRUE, NOTHING), marked(right, NOTHING, Expressions.TRUE)),
                Lists.concat(types, List.of(Type.BOOLEAN, Type.BOOLEAN)));
        PlanNode counts = new PlanNode.Aggregate(
                both,
                Lists.range(0, width),
                List.of(
                        AggregateCall.of(AggregateFunction.COUNT, width),
                        AggregateCall.of(AggregateFunction.COUNT, width + 1)),
                byPlace(collations));
        Expression onLeft = new Expression.ColumnRef(width, Type.BIGINT);
        Expression onRight = new Expression.ColumnRef(width + 1, Type.BIGINT);
        boolean intersects = branch.operator() == QuerySyntax.SetOperator.INTERSECT;
        if (!branch.all()) {
            Expression isKept = new Expression.And(
                    List.of(Functions.call(">", onLeft, ZERO), Functions.call(intersects ? ">" : "=", onRight, ZERO)));
            return Apply.pick(new PlanNode.Filter(counts, isKept), Lists.range(0, width));
        }
        Expression copies = intersects
                ? new Expression.Case(List.of(Functions.call("<", onLeft, onRight), onLeft, onRight), Type.BIGINT)
                : Functions.call("-", onLeft, onRight);
        PlanNode counted = new PlanNode.Project(
                new PlanNode.Filter(counts, Functions.call(">", copies, ZERO)),
                Lists.plus(Expressions.references(types), copies));
        return Apply.pick(new PassThrough.Repeat(counted, width), Lists.range(0, width));
    }

    private static PlanNode marked(PlanNode rows, Expression isLeft, Expression isRight) {
        return new PlanNode.Project(rows, Lists.concat(Expressions.references(rows.types()), List.of(isLeft, isRight)));
    }
}
