package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.planning.ClausePlan;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.rewrite.FoldConstants;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.List;

/** Binds VALUES. A hidden last column holds each row's place, which is its order. */
final class ValuesBinder {
    private ValuesBinder() {}

    static BoundQuery bind(QuerySyntax.Values values, QueryBinder queries) {
        TermBinder terms = queries.terms("VALUES");
        List<List<BoundValue>> rows = Lists.map(values.rows(), terms::bind);
        int width = rows.get(0).size();
        for (List<BoundValue> row : rows) {
            if (row.size() != width) {
                throw row.get(0).location().invalid("each row of VALUES must have the same number of columns");
            }
        }
        List<Type> types = Lists.map(
                Lists.range(0, width),
                i -> Coercion.commonType("VALUES", Lists.map(rows, row -> row.get(i)), values.location()));
        List<List<Expression.Literal>> constants = new ArrayList<>();
        List<PlanNode> branches = new ArrayList<>();
        for (int place = 0; place < rows.size(); place++) {
            List<BoundValue> row = rows.get(place);
            List<Expression> cells = Lists.plus(
                    Lists.map(
                            Lists.range(0, width),
                            i -> FoldConstants.fold(
                                    queries.locale().localized(Coercion.toType(row.get(i), types.get(i))))),
                    Expression.Literal.of((long) place, Type.BIGINT));
            if (cells.stream().allMatch(Expression.Literal.class::isInstance)) {
                constants.add(Lists.map(cells, Expression.Literal.class::cast));
            } else {
                branches.add(new ClausePlan(PlanNode.Values.SINGLE_ROW, queries.placeholders(), values.location())
                        .project(cells));
            }
        }
        List<Type> all = Lists.plus(types, Type.BIGINT);
        if (!constants.isEmpty()) {
            branches.add(new PlanNode.Values(all, List.copyOf(constants)));
        }
        PlanNode plan = branches.size() == 1 ? branches.get(0) : new PlanNode.UnionAll(branches, all);
        List<BoundColumn> names = Lists.map(
                Lists.range(0, width),
                i -> new BoundColumn(
                        "column" + (i + 1),
                        rows.get(0)
                                .get(i)
                                .under(CollationDerivation.of(Lists.map(rows, row -> row.get(i)))
                                        .ofColumn())));
        return BoundQuery.of(plan, names)
                .sortedBy(List.of(SortTerm.ascending(new Expression.ColumnRef(width, Type.BIGINT))));
    }
}
