package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.UserCalls;
import dev.lockstep.expressions.internal.collation.CollationRule;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.ShownOrder;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.sql.internal.binder.call.StatementFunctions;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.QueryArguments;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.binder.value.TermCollations;
import dev.lockstep.sql.internal.binder.value.UsedCollations;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A view's plan before any rewrite, the names and collations of its columns, and its order. */
public record BoundView(
        PlanNode plan,
        List<String> names,
        Map<String, Collation> collations,
        ShownOrder order,
        ToIntFunction<PlanNode.Aggregate> writtenGroupColumns) {
    /** Binds the query of a view, whose columns must all be readable and differently named. */
    public static BoundView of(
            QuerySyntax query,
            List<Name> columnNames,
            Catalog catalog,
            UnaryOperator<Type> spelling,
            StatementLocale locale,
            StatementFunctions functions) {
        return StatementContext.bindWhole(
                catalog,
                spelling,
                locale,
                functions,
                new QueryArguments(List.of()),
                context -> bind(query, columnNames, context));
    }

    private static BoundView bind(QuerySyntax query, List<Name> columnNames, StatementContext context) {
        BoundQuery bound = new QueryBinder(context, Map.of(), null).bind(query).renamed(columnNames);
        Set<String> names = new LinkedHashSet<>();
        for (BoundColumn field : bound.fields()) {
            Location location = field.read().location();
            if (!names.add(field.name())) {
                throw location.error(
                                ErrorCode.SQL_AMBIGUOUS_NAME, "the view has two columns named \"" + field.name() + "\"")
                        .with(Fact.COLUMN, field.name());
            }
        }
        if (names.isEmpty()) {
            throw query.location().unsupported("a view without columns");
        }
        return new BoundView(
                bound.plan(),
                List.copyOf(names),
                collations(bound.fields()),
                shownOrder(bound, writtenSortKeys(query)),
                context::writtenGroups);
    }

    private static Map<String, Collation> collations(List<BoundColumn> fields) {
        return fields.stream()
                .filter(field -> TermCollations.isText(field.value().type()))
                .collect(Collectors.toUnmodifiableMap(
                        BoundColumn::name, field -> field.value().collation().collation()));
    }

    private static ShownOrder shownOrder(BoundQuery query, int count) {
        List<SortKey> keys = new ArrayList<>();
        List<Expression> values = new ArrayList<>();
        for (SortTerm sort : query.order().subList(0, count)) {
            Optional<Expression> value = overResult(sort.value(), query.values());
            if (value.filter(known -> UsedCollations.in(known).allMatch(CollationRule::isAvailable))
                            .isEmpty()
                    || !(sort.collation().isAvailable() || sort.collation().lacksWeights())) {
                break;
            }
            keys.add(sort.orByCodePoint().on(values.size()));
            values.add(value.get());
        }
        return new ShownOrder(keys, values, keys.size() == count);
    }

    private static Optional<Expression> overResult(Expression value, List<Expression> result) {
        if (result.contains(value)) {
            return Optional.of(new Expression.ColumnRef(result.indexOf(value), value.type()));
        }
        List<Expression> operands = value.operands().stream()
                .flatMap(operand -> overResult(operand, result).stream())
                .toList();
        // A Java function is left out, because the process that sorts a view's rows for display may lack its code.
        return value instanceof Expression.ColumnRef
                        || UserCalls.isUserCall(value)
                        || operands.size() < value.operands().size()
                ? Optional.empty()
                : Optional.of(value.withOperands(operands));
    }

    private static int writtenSortKeys(QuerySyntax query) {
        if (query instanceof QuerySyntax.With with) {
            return writtenSortKeys(with.body());
        }
        return query instanceof QuerySyntax.Ordered ordered
                ? ordered.tail().orderBy().size()
                : 0;
    }
}
