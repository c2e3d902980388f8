package dev.lockstep.sql.internal.binder;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.binder.planning.ClausePlan;
import dev.lockstep.sql.internal.binder.planning.SetOperations;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.syntax.Ordering;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Binds one SELECT with its ORDER BY and LIMIT. It first binds all terms, and then builds the plan in SQL's order. */
final class SelectBinder {
    private final QuerySyntax.Select select;
    private final QuerySyntax.Tail tail;
    private final QueryBinder queries;
    private final BoundFrom from;
    private final TermBinder results;
    private final SelectList outputs;
    private ClausePlan clausePlan;

    /** The order that the rows have from the FROM clause. It breaks ties, and lasts until they are grouped. */
    private List<SortTerm> inherited;

    private SelectBinder(QuerySyntax.Select select, QuerySyntax.Tail tail, BoundFrom from, QueryBinder queries) {
        this.select = select;
        this.tail = tail;
        this.queries = queries;
        this.from = from;
        this.results = new TermBinder(queries, from.scope(), Clause.results(select.windows()));
        this.outputs = new SelectList(results);
        this.clausePlan = new ClausePlan(from.plan(), queries.placeholders(), select.location());
        this.inherited = from.order();
    }

    static BoundQuery bind(QuerySyntax.Select select, QuerySyntax.Tail tail, QueryBinder queries) {
        return new SelectBinder(select, tail, FromBinder.bind(select.from(), queries), queries).bind();
    }

    /** The ORDER BY and LIMIT of a set operation or VALUES. */
    static BoundQuery sort(QuerySyntax.Ordered query, QueryBinder queries) {
        BoundFrom rows = BoundFrom.of(queries.bind(query.body()).projected());
        for (Ordering ordering : query.tail().orderBy()) {
            Term term = ordering.term();
            if (query.body() instanceof QuerySyntax.Combined
                    && !(term instanceof Term.Reference || term instanceof Term.Numeral)) {
                throw term.location()
                        .invalid("a set operation is sorted only by the names or positions of its columns");
            }
        }
        return new SelectBinder(QuerySyntax.Select.everything(List.of(), query.location()), query.tail(), rows, queries)
                .bind();
    }

    private BoundQuery bind() {
        select.where().ifPresent(this::filter);
        select.items().forEach(outputs::add);
        List<SortTerm> sorts = Lists.map(
                tail.orderBy(), ordering -> SortTerm.of(ordering, outputs.sortKey(ordering.term(), "ORDER BY")));
        List<BoundValue> distinctOn = Lists.map(select.distinctOn(), term -> outputs.sortKey(term, "DISTINCT ON"));
        GroupByBinder grouping = new GroupByBinder(select.groupBy(), outputs, results);
        sorts = Lists.map(sorts, sort -> sort.by(outputs.asGrouped(sort.value())));
        Optional<BoundValue> having = select.having()
                .map(term ->
                        BoundValue.typed(results.in(Clause.ofGroups("HAVING")).condition(term), term.location()));

        List<BoundValue> needs = new ArrayList<>(Lists.concat(outputs.values(), distinctOn));
        for (int i = 0; i < sorts.size(); i++) {
            needs.add(BoundValue.typed(
                    sorts.get(i).value(), tail.orderBy().get(i).term().location()));
        }
        List<Expression> terms = Lists.map(needs, BoundValue::expression);
        having.ifPresent(needs::add);
        needs.addAll(WindowBinder.inputsOf(select.windows(), results.in(Clause.ofGroups("WINDOW"))));
        if (having.isPresent() || grouping.isNeededBy(Lists.map(needs, BoundValue::expression))) {
            clausePlan = grouping.apply(clausePlan, needs, inherited);
            inherited = List.of();
            having.ifPresent(condition -> clausePlan.filter(condition.expression()));
        }
        WindowPlanner.compute(clausePlan, terms, inherited);
        // PostgreSQL expands sets after a sort that does not need them, and by then DISTINCT ON has chosen its rows.
        boolean choosesFirst = !sorts.isEmpty()
                && clausePlan
                        .nextSets(terms.subList(outputs.fields().size(), terms.size()))
                        .isEmpty();
        if (!choosesFirst) {
            expandSets(terms);
        }
        if (!distinctOn.isEmpty()) {
            new LimitBinder(clausePlan, Lists.concat(sorts, inherited), terms).firstOfEach(distinctOn, sorts);
        }
        expandSets(terms);
        if (select.distinct()) {
            distinct(sorts);
        }
        List<SortTerm> order = Lists.concat(sorts, inherited);
        new LimitBinder(clausePlan, order, terms).limit(tail, sorts.size(), queries);
        return result(order);
    }

    private void filter(Term where) {
        Expression condition = results.in(Clause.where(from.plan())).condition(where);
        Map<Boolean, List<Expression>> needOperators = Expressions.conjuncts(condition).stream()
                .collect(Collectors.partitioningBy(queries.placeholders()::areIn));
        clausePlan.replaceRows(from.where(requireNonNull(needOperators.get(false))));
        clausePlan.filter(new Expression.And(requireNonNull(needOperators.get(true))));
    }

    /** The elements of a set come in their order. */
    private void expandSets(List<Expression> terms) {
        for (int column : clausePlan.expandSets(terms)) {
            Expression place = queries.placeholders().newParameter(Type.BIGINT);
            clausePlan.know(place, column);
            inherited = Lists.plus(inherited, SortTerm.ascending(place));
        }
    }

    private void distinct(List<SortTerm> sorts) {
        List<Expression> values = outputs.fields().stream()
                .map(field -> SortTerm.comparable(field.read(), "compare"))
                .distinct()
                .toList();
        for (int i = 0; i < sorts.size(); i++) {
            if (!values.contains(sorts.get(i).value())) {
                throw tail.orderBy()
                        .get(i)
                        .term()
                        .location()
                        .invalid("with DISTINCT, ORDER BY can only use what is in the select list");
            }
        }
        clausePlan = clausePlan.next(SetOperations.distinct(
                clausePlan.project(values), Lists.map(values, this::equalityOf), select.location()));
        Lists.range(0, values.size()).forEach(i -> clausePlan.know(values.get(i), i));
        outputs.settleTypes();
        inherited = List.of();
    }

    private TextOrder equalityOf(Expression output) {
        return outputs.values().stream()
                .filter(value -> value.expression().equals(output))
                .findFirst()
                .orElseThrow()
                .equality();
    }

    private BoundQuery result(List<SortTerm> order) {
        List<BoundColumn> fields = outputs.fields();
        List<Expression> placed = clausePlan.place(
                Lists.concat(Lists.map(outputs.values(), BoundValue::expression), SortTerm.values(order)));
        return new BoundQuery(
                clausePlan.plan(),
                Lists.map(
                        Lists.range(0, fields.size()),
                        i -> fields.get(i).value().untyped()
                                ? fields.get(i)
                                : fields.get(i).as(placed.get(i))),
                Lists.map(Lists.range(0, order.size()), i -> order.get(i).by(placed.get(fields.size() + i))));
    }
}
