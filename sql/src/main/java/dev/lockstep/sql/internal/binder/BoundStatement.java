package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.ShownOrder;
import dev.lockstep.sql.internal.binder.call.StatementFunctions;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.QueryArguments;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A query that runs once, before any rewrite. Unlike a view's, its columns may share a name, and its order is whole.
 *
 * @param plan gives the columns, and then the values that are only sorted by
 */
public record BoundStatement(PlanNode plan, List<Column> columns, ShownOrder order, List<Type> parameters) {
    public static BoundStatement of(
            QuerySyntax query,
            List<@Nullable String> arguments,
            Catalog catalog,
            StatementLocale locale,
            StatementFunctions functions) {
        return StatementContext.bindWhole(
                catalog,
                UnaryOperator.identity(),
                locale,
                functions,
                new QueryArguments(arguments),
                context -> bind(query, context));
    }

    private static BoundStatement bind(QuerySyntax query, StatementContext context) {
        BoundQuery bound = new QueryBinder(context, Map.of(), null).bind(query);
        if (bound.fields().isEmpty()) {
            throw query.location().unsupported("a query without columns");
        }
        for (SortTerm sort : bound.order()) {
            // A MySQL dump gives no weights for its collations. The order only affects how rows are shown, so code
            // points will do.
            if (!sort.collation().lacksWeights()) {
                sort.collation().requireAvailable();
            }
        }
        int width = bound.fields().size();
        PlanNode plan =
                new PlanNode.Project(bound.input(), Lists.concat(bound.values(), SortTerm.values(bound.order())));
        return new BoundStatement(
                plan,
                Lists.map(
                        bound.fields(),
                        field -> new Column(field.name(), field.read().type(), true)),
                new ShownOrder(
                        Lists.map(
                                Lists.range(width, plan.width()),
                                column -> bound.order()
                                        .get(column - width)
                                        .orByCodePoint()
                                        .on(column)),
                        Expressions.references(plan.types()),
                        true),
                context.arguments.types());
    }
}
