package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.call.FunctionResolution;
import dev.lockstep.sql.internal.binder.planning.ClausePlan;
import dev.lockstep.sql.internal.binder.planning.Correlation;
import dev.lockstep.sql.internal.binder.planning.SetOperations;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.correlation.Apply;
import dev.lockstep.sql.internal.syntax.FromItem;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Binds the items of a FROM clause.
 *
 * @param lateral what a lateral item sees: the items before it, and then the queries around
 */
record FromBinder(QueryBinder queries, @Nullable OuterScope lateral) {
    static BoundFrom bind(List<FromItem> items, QueryBinder queries) {
        return items.stream()
                .reduce((left, right) -> new FromItem.Joined(
                        false, false, left, right, Optional.empty(), List.of(), false, right.location()))
                .map(new FromBinder(queries, queries.enclosing())::bind)
                .orElse(BoundFrom.ONE);
    }

    private BoundFrom bind(FromItem item) {
        if (item instanceof FromItem.Named named) {
            return marked(named(named));
        } else if (item instanceof FromItem.Aliased aliased) {
            return marked(aliased(aliased));
        } else if (item instanceof FromItem.Subquery subquery) {
            return BoundFrom.of((subquery.lateral() ? queries.within(lateral) : queries)
                    .bind(subquery.query())
                    .projected());
        } else if (item instanceof FromItem.Function function) {
            return marked(function(function, function.call().name()));
        } else if (item instanceof FromItem.OperatorCall call) {
            BoundFrom input = new FromBinder(queries.within(null), null).bind(call.input());
            return marked(new UserOperatorBinder(call, queries).bind(input));
        }
        FromItem.Joined joined = (FromItem.Joined) item;
        BoundFrom left = bind(joined.left());
        Correlation correlation = new Correlation(queries.placeholders());
        BoundFrom right =
                new FromBinder(queries, new OuterScope(left.scope(), correlation, null, lateral)).bind(joined.right());
        return new JoinBinder(joined, left, right, correlation, queries).bind();
    }

    /**
     * Adds a column that is true in each row of a range, if the query must tell real rows from the nulls that an outer
     * join pads with.
     */
    private BoundFrom marked(BoundFrom rows) {
        Scope.Range range = rows.scope().ranges().get(0);
        if (!queries.context().needsMark(range)) {
            return rows;
        }
        PlanNode plan = rows.plan();
        Expression mark = new Expression.ColumnRef(plan.width(), Type.BOOLEAN);
        return new BoundFrom(
                new PlanNode.Project(plan, Lists.plus(Expressions.references(plan.types()), Expressions.TRUE)),
                Scope.of(new Scope.Range(
                        range.name(), range.fields(), range.key(), Optional.of(mark), range.whole(), range.location())),
                rows.order(),
                Optional.empty());
    }

    private BoundFrom named(FromItem.Named item) {
        Location location = item.location();
        Optional<BoundQuery> definition = queries.definition(item.name(), location);
        if (definition.isPresent()) {
            BoundFrom rows = BoundFrom.of(definition.get());
            return rows.as(new Scope.Range(item.name(), rows.scope().fields(), List.of(), Scope.Whole.ROW, location));
        }
        Relation relation = queries.relation(item.name(), location);
        List<Column> columns = relation.schema().columns();
        List<Expression> references = Expressions.references(relation.schema().types());
        List<Integer> all = Lists.range(0, columns.size() - (relation.isPartitioned() ? 1 : 0));
        List<CollationDerivation> collations = queries.locale().derivations.ofColumns(relation);
        List<BoundColumn> fields = Lists.map(
                all,
                i -> new BoundColumn(
                        columns.get(i).name(), BoundValue.typed(references.get(i), location, collations.get(i))));
        // A key that can be null would not tell its row from one that an outer join has padded.
        List<Expression> key = relation.schema()
                .key()
                .filter(indexes ->
                        indexes.stream().noneMatch(i -> columns.get(i).nullable()))
                .map(indexes -> Lists.pick(references, indexes))
                .orElse(List.of());
        RelationName name = item.name().schema() == null
                ? new RelationName(relation.name().schema(), item.name().name())
                : item.name();
        return new BoundFrom(
                new PlanNode.Scan(
                        relation,
                        all,
                        SetOperations.byPlace(Lists.map(
                                relation.schema().key().orElse(List.of()),
                                i -> collations.get(i).equality(columns.get(i).type(), location)))),
                Scope.of(new Scope.Range(name, fields, key, Scope.Whole.ROW, location)),
                List.of(),
                Optional.empty());
    }

    private BoundFrom aliased(FromItem.Aliased item) {
        Name alias = item.alias();
        BoundFrom rows = item.item() instanceof FromItem.Function function
                ? function(function, alias.text())
                : bind(item.item());
        Optional<Scope.Range> own = item.item() instanceof FromItem.Joined
                ? Optional.empty()
                : rows.scope().ranges().stream().findFirst();
        return rows.as(new Scope.Range(
                RelationName.of(alias.text()),
                BoundColumn.renamed(rows.scope().fields(), item.columns()),
                own.map(Scope.Range::key).orElse(List.of()),
                own.map(Scope.Range::whole).orElse(Scope.Whole.ROW),
                alias.location()));
    }

    /** A function is lateral whether or not it says so. One unnamed column takes the item's name. */
    private BoundFrom function(FromItem.Function item, String name) {
        Term.Call call = item.call();
        Location location = item.location();
        TermBinder terms = queries.within(lateral).terms("a function in FROM");
        ClausePlan clausePlan = new ClausePlan(PlanNode.Values.SINGLE_ROW, queries.placeholders(), location);
        List<BoundColumn> columns;
        PlanNode plan;
        if (call.isPlain() && FunctionResolution.returnsSet(call.name())) {
            List<BoundValue> arguments = terms.bind(call.arguments());
            List<BoundColumn> sets = FunctionResolution.elements(call.name(), arguments, location);
            // Each column of unnest comes from one array.
            columns = Lists.map(
                    Lists.range(0, sets.size()),
                    i -> sets.get(i)
                            .under(queries.locale()
                                    .derivations
                                    .ofResult(
                                            sets.get(i).value().type(),
                                            call.name().equals("unnest") ? List.of(arguments.get(i)) : arguments,
                                            location)));
            int count = columns.size();
            PlanNode arrays = clausePlan.project(
                    Lists.map(columns, column -> column.value().expression()));
            plan = Apply.pick(new PassThrough.Unnest(arrays, Lists.range(0, count)), Lists.range(count, 2 * count + 1));
        } else {
            columns = List.of(new BoundColumn(call.name(), terms.bind(call)));
            plan = clausePlan.project(
                    List.of(columns.get(0).value().expression(), Expression.Literal.of(1L, Type.BIGINT)));
        }
        Expression place = new Expression.ColumnRef(columns.size(), Type.BIGINT);
        if (columns.size() == 1 && columns.get(0).name().equals(call.name())) {
            columns = List.of(columns.get(0).named(name));
        }
        if (item.withOrdinality()) {
            columns = Lists.plus(columns, new BoundColumn("ordinality", BoundValue.typed(place, location)));
        }
        BoundQuery query = BoundQuery.of(plan, columns).sortedBy(List.of(SortTerm.ascending(place)));
        Scope.Whole whole = columns.size() == 1 ? Scope.Whole.VALUE : Scope.Whole.ROW;
        BoundFrom rows = BoundFrom.of(query);
        return rows.as(new Scope.Range(RelationName.of(name), rows.scope().fields(), List.of(), whole, location));
    }
}
