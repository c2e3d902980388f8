package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.syntax.Name;
import java.util.ArrayList;
import java.util.List;

/**
 * A plan, and its result as expressions over the plan's columns.
 *
 * @param order that in which PostgreSQL would give the rows, as far as that is known
 */
public record BoundQuery(PlanNode input, List<BoundColumn> fields, List<SortTerm> order) {
    /** A plan whose first columns are the result, under the names and places of some fields. */
    public static BoundQuery of(PlanNode plan, List<BoundColumn> names) {
        List<Expression> columns = Expressions.references(plan.types());
        return new BoundQuery(
                plan, Lists.map(Lists.range(0, names.size()), i -> names.get(i).as(columns.get(i))), List.of());
    }

    public List<Expression> values() {
        return Lists.map(fields, field -> field.value().expression());
    }

    /** The plan whose columns are the result. Literals that are still untyped become text. */
    public PlanNode plan() {
        return new PlanNode.Project(input, values());
    }

    /** The same result, with fields and sort keys that are plain columns. */
    public BoundQuery projected() {
        List<Expression> columns = new ArrayList<>(values());
        List<SortTerm> sorts = Lists.map(
                order,
                sort -> sort.by(new Expression.ColumnRef(
                        Lists.indexIn(columns, sort.value()), sort.value().type())));
        return of(new PlanNode.Project(input, columns), fields).sortedBy(sorts);
    }

    public BoundQuery sortedBy(List<SortTerm> newOrder) {
        return new BoundQuery(input, fields, newOrder);
    }

    public BoundQuery renamed(List<Name> names) {
        return new BoundQuery(input, BoundColumn.renamed(fields, names), order);
    }
}
