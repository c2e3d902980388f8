package dev.lockstep.sql.internal.correlation;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The general rule, after Neumann and Kemper's "Unnesting Arbitrary Queries". A subquery is computed for a domain: each
 * distinct combination of the outer values that it reads. The domain joins the subquery's parts that read none of them,
 * and its columns are carried up from there.
 */
final class Decorrelation extends ColumnPropagation {
    private final OuterValues values;
    private final PlanNode domain;

    /** Whether the subquery may be computed for more values than the domain's, which needs it to raise no error. */
    private final boolean mayExceedDomain;

    private final boolean isWithinRecursion;

    /** The domain's first columns are the values. */
    Decorrelation(OuterValues values, PlanNode domain, boolean mayExceedDomain) {
        this(values, domain, mayExceedDomain, false);
    }

    private Decorrelation(OuterValues values, PlanNode domain, boolean mayExceedDomain, boolean isWithinRecursion) {
        super(domain.types());
        this.values = values;
        this.domain = domain;
        this.mayExceedDomain = mayExceedDomain;
        this.isWithinRecursion = isWithinRecursion;
    }

    @Override
    Expression restate(Expression expression, int offset) {
        return values.asColumns(expression, offset);
    }

    private boolean depends(PlanNode plan) {
        return values.areReadBy(plan) || (isWithinRecursion && PlanNode.Feedback.isReadBy(plan));
    }

    @Override
    PlanNode carry(PlanNode plan) {
        if (!depends(plan)) {
            return Apply.cross(plan, domain);
        } else if (plan instanceof PlanNode.Filter filter && mayExceedDomain && !depends(filter.input())) {
            return withoutDomain(filter).orElseGet(() -> carryThrough(filter));
        } else if (plan instanceof PlanNode.Aggregate aggregate
                && aggregate.groupBy().isEmpty()) {
            return forEveryValue(aggregate);
        } else if (plan instanceof PlanNode.Join join) {
            return join(join);
        } else if (plan instanceof PlanNode.Recursive recursive) {
            // Its base reads no rows of a recursion around it.
            PlanNode step = new Decorrelation(values, domain, false, true).carry(recursive.step());
            return new PlanNode.Recursive(carry(recursive.base()), step, recursive.distinct());
        } else if (plan instanceof PlanNode.Feedback feedback) {
            return new PlanNode.Feedback(
                    Lists.concat(feedback.types(), carried), Lists.concat(feedback.labels(), domain.labels()));
        }
        return carryThrough(plan);
    }

    /** If a filter equates each outer value with one of its own rows' values, those can stand for the domain. */
    private Optional<PlanNode> withoutDomain(PlanNode.Filter filter) {
        int width = filter.width();
        List<Expression> conjuncts = new ArrayList<>(Expressions.conjuncts(restate(filter.condition(), width)));
        List<Expression> columns = new ArrayList<>(Expressions.references(filter.types()));
        for (Expression value : carriedAt(width)) {
            Optional<Expression> equality = conjuncts.stream()
                    .filter(conjunct -> equalTo(value, conjunct, width).isPresent())
                    .findFirst();
            if (equality.isEmpty()) {
                return Optional.empty();
            }
            columns.add(equalTo(value, equality.get(), width).orElseThrow());
            boolean allowsNull = equality.get() instanceof Expression.Same;
            conjuncts.set(
                    conjuncts.indexOf(equality.get()),
                    allowsNull ? Expressions.TRUE : Expressions.not(new Expression.IsNull(value)));
        }
        return Optional.of(
                new PlanNode.Filter(new PlanNode.Project(filter.input(), columns), new Expression.And(conjuncts)));
    }

    private static Optional<Expression> equalTo(Expression value, Expression conjunct, int width) {
        int side = Expressions.isEquality(conjunct)
                ? Lists.map(conjunct.operands(), Expressions::columns).indexOf(Expressions.columns(value))
                : -1;
        return side >= 0 && conjunct.operands().get(side) instanceof Expression.ColumnRef
                ? Optional.of(conjunct.operands().get(1 - side)).filter(other -> Expressions.readsOnly(other, 0, width))
                : Optional.empty();
    }

    /** An aggregate without groups has its row also for a value that leaves it no input. */
    private PlanNode forEveryValue(PlanNode.Aggregate aggregate) {
        int offset = carried.size();
        PlanNode joined = new PlanNode.Join(
                JoinKind.LEFT,
                domain,
                carryThrough(aggregate),
                List.of(),
                Expressions.allOf(Apply.same(carriedAt(0), carriedAt(offset + aggregate.width()))));
        return new PlanNode.Project(joined, Lists.concat(Apply.resultsOrEmpty(aggregate, offset), carriedAt(0)));
    }

    private PlanNode join(PlanNode.Join join) {
        JoinKind kind = join.kind();
        if (!depends(join.right()) && !kind.keepsRight()) {
            return carryThroughSide(join, true);
        } else if (!depends(join.left()) && !kind.keepsLeft()) {
            return carryThroughSide(join, false);
        }
        int leftWidth = join.left().width();
        List<Expression> onLeft = carriedAt(leftWidth);
        List<Expression> onRight = carriedAt(join.width() + carried.size());
        List<Expression> conjuncts = new ArrayList<>(Apply.same(onLeft, onRight));
        join.condition().ifPresent(on -> conjuncts.add(restate(pastCarried(on, leftWidth), leftWidth)));
        List<Expression> columns = new ArrayList<>(
                Lists.map(Expressions.references(join.types()), column -> pastCarried(column, leftWidth)));
        for (int i = 0; i < carried.size(); i++) {
            columns.add(
                    switch (kind) {
                        case INNER, LEFT -> onLeft.get(i);
                        case RIGHT -> onRight.get(i);
                        case FULL -> new Expression.Coalesce(List.of(onLeft.get(i), onRight.get(i)), carried.get(i));
                    });
        }
        return new PlanNode.Project(Apply.join(kind, carry(join.left()), carry(join.right()), conjuncts), columns);
    }
}
