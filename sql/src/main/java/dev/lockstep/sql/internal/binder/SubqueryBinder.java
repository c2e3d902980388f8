package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.sql.internal.binder.call.OperatorResolution;
import dev.lockstep.sql.internal.binder.call.RowComparisons;
import dev.lockstep.sql.internal.binder.planning.Correlation;
import dev.lockstep.sql.internal.binder.planning.Placeholder;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.correlation.Apply;
import dev.lockstep.sql.internal.key.KeyInference;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/** Binds a subquery in an expression. Each kind comes down to looking up one value, which is null where there is no row. */
final class SubqueryBinder {
    private static final Expression UNKNOWN = Expression.Literal.of(null, Type.BOOLEAN);

    private final TermBinder terms;
    private final Correlation correlation;
    private final BoundQuery query;
    private final Location location;

    private SubqueryBinder(QuerySyntax syntax, TermBinder terms, Location location) {
        QueryBinder queries = terms.queries();
        this.terms = terms;
        this.correlation = terms.correlation();
        this.query = queries.within(new OuterScope(terms.scope(), correlation, terms, queries.enclosing()))
                .bind(syntax);
        this.location = location;
        if (PlanNode.Feedback.isReadBy(query.input())) {
            throw location.invalid("a recursive query cannot read itself in a subquery");
        }
    }

    static Expression exists(Term.Exists term, TermBinder terms) {
        SubqueryBinder subquery = new SubqueryBinder(term.query(), terms, term.location());
        return subquery.hasRow(subquery.query.input());
    }

    static Expression scalar(Term.Subquery term, TermBinder terms) {
        SubqueryBinder subquery = new SubqueryBinder(term.query(), terms, term.location());
        BoundColumn field = subquery.fields(1).get(0);
        terms.queries().context().subqueryNames.put(term, field.name());
        Type type = field.read().type();
        terms.queries()
                .locale()
                .derivations
                .note(term, field.value().collation().ofColumn());
        PlanNode rows = subquery.query.plan();
        if (KeyInference.keyOf(rows).filter(List::isEmpty).isPresent()) {
            return subquery.lookUp(rows);
        }
        PlanNode counted = new PlanNode.Aggregate(
                rows, List.of(), List.of(AggregateCall.COUNT_ROWS, AggregateCall.of(AggregateFunction.MIN, 0)));
        List<Expression> totals = Expressions.references(counted.types());
        Expression hasSeveral = Functions.call(">", totals.get(0), Expression.Literal.of(1L, Type.BIGINT));
        Expression failure = new Expression.Failure(
                ErrorCode.TOO_MANY_ROWS, "a subquery that stands for one value has more than one row", type);
        return subquery.lookUp(new PlanNode.Project(
                counted, List.of(new Expression.Case(List.of(hasSeveral, failure, totals.get(1)), type))));
    }

    static Expression array(Term.ArrayQuery term, TermBinder terms) {
        SubqueryBinder subquery = new SubqueryBinder(term.query(), terms, term.location());
        BoundValue column = subquery.fields(1).get(0).read();
        terms.queries().locale().derivations.note(term, column.collation().ofColumn());
        Type element = column.type();
        if (element.kind() == Kind.ARRAY) {
            throw term.location().unsupported("an array of several dimensions");
        }
        BoundQuery rows = subquery.query.projected();
        List<SortKey> order = Lists.map(rows.order(), sort -> sort.on(((Expression.ColumnRef) sort.value()).index()));
        Expression found = subquery.total(
                rows.input(),
                new AggregateCall(
                        AggregateFunction.ARRAY_AGG,
                        List.of(0),
                        OptionalInt.empty(),
                        false,
                        order,
                        TextOrder.CODE_POINT));
        return new Expression.Coalesce(
                List.of(found, Expression.Literal.of(ArrayValues.of(element, List.of()), found.type())),
                Type.arrayOf(element));
    }

    /** @param nullIsFalse whether the caller asks only if the result is true */
    static Expression quantified(Term.QuantifiedQuery term, TermBinder terms, boolean nullIsFalse) {
        List<BoundValue> left =
                term.left() instanceof Term.Row row ? terms.bind(row.fields()) : List.of(terms.bind(term.left()));
        SubqueryBinder subquery = new SubqueryBinder(term.query(), terms, term.location());
        // ALL is true where ANY of the opposite is false.
        return term.all()
                ? Expressions.not(subquery.any(left, term.symbol(), true, false))
                : subquery.any(left, term.symbol(), false, nullIsFalse);
    }

    private Expression any(List<BoundValue> left, String symbol, boolean negated, boolean nullIsFalse) {
        List<BoundValue> right = Lists.map(
                Lists.map(fields(left.size()), BoundColumn::read),
                value -> BoundValue.typed(
                        value.expression(), value.location(), value.collation().ofColumn()));
        Optional<Comparison> comparison = Comparison.of(symbol).map(written -> negated ? written.negated() : written);
        if (left.size() == 1 && comparison.isPresent()) {
            List<Expression> sides = OperatorResolution.binary(symbol, left.get(0), right.get(0), location)
                    .operands();
            return anyCompares(
                    sides.get(0),
                    comparison.get(),
                    new PlanNode.Project(query.input(), List.of(sides.get(1))),
                    nullIsFalse);
        }
        List<BoundValue> outer = Lists.map(
                left, value -> value.untyped() ? value : value.as(correlation.parameterFor(value.expression())));
        Expression written =
                RowComparisons.of(comparison.map(Comparison::symbol).orElse(symbol), outer, right, location);
        Expression test = negated && comparison.isEmpty() ? Expressions.not(written) : written;
        Expression isTrue = hasRow(new PlanNode.Filter(query.input(), test));
        boolean isKnown = left.stream()
                        .allMatch(value -> terms.clause().neverNull().test(value.expression()))
                && right.stream().allMatch(value -> KeyInference.isNeverNull(query.input(), value.expression()));
        return nullIsFalse || (isKnown && comparison.isPresent())
                ? isTrue
                : threeValued(isTrue, hasRow(new PlanNode.Filter(query.input(), new Expression.IsNull(test))));
    }

    /** One value against one column. Only equality needs the column's values; for the rest, its extremes decide. */
    private Expression anyCompares(Expression value, Comparison comparison, PlanNode values, boolean nullIsFalse) {
        Expression column = Expressions.references(values.types()).get(0);
        Function<AggregateFunction, Expression> extreme =
                function -> Functions.call(comparison.symbol(), value, total(values, AggregateCall.of(function, 0)));
        Expression isTrue = switch (comparison) {
            case EQUAL ->
                hasRow(new PlanNode.Filter(values, Functions.call("=", column, correlation.parameterFor(value))));
            case LESS, LESS_OR_EQUAL -> extreme.apply(AggregateFunction.MAX);
            case GREATER, GREATER_OR_EQUAL -> extreme.apply(AggregateFunction.MIN);
            case NOT_EQUAL ->
                new Expression.Or(List.of(extreme.apply(AggregateFunction.MIN), extreme.apply(AggregateFunction.MAX)));
        };
        if (nullIsFalse
                || (comparison == Comparison.EQUAL
                        && terms.clause().neverNull().test(value)
                        && KeyInference.isNeverNull(values, column))) {
            return isTrue;
        }
        // This is null where there are no values, and no comparison is made.
        Expression hasNull = total(
                new PlanNode.Project(values, List.of(new Expression.IsNull(column))),
                AggregateCall.of(AggregateFunction.BOOL_OR, 0));
        Expression isUnknown = new Expression.Or(List.of(hasNull, new Expression.IsNull(value)));
        return threeValued(
                isTrue, new Expression.And(List.of(Expressions.not(new Expression.IsNull(hasNull)), isUnknown)));
    }

    private static Expression threeValued(Expression isTrue, Expression isUnknown) {
        return new Expression.Case(
                List.of(isTrue, Expressions.TRUE, isUnknown, UNKNOWN, Expressions.FALSE), Type.BOOLEAN);
    }

    private List<BoundColumn> fields(int count) {
        if (query.fields().size() != count) {
            throw location.invalid("this subquery must have " + (count == 1 ? "one column" : count + " columns"));
        }
        return query.fields();
    }

    private Expression hasRow(PlanNode rows) {
        PlanNode mark =
                new PlanNode.Aggregate(new PlanNode.Project(rows, List.of(Expressions.TRUE)), List.of(0), List.of());
        return Expressions.not(new Expression.IsNull(lookUp(mark)));
    }

    private Expression total(PlanNode rows, AggregateCall call) {
        return lookUp(Apply.pick(new PlanNode.Aggregate(rows, List.of(), List.of(call)), List.of(0)));
    }

    private Expression lookUp(PlanNode value) {
        Map<Expression.Parameter, Expression> arguments = correlation.argumentsOf(value);
        Placeholder.Lookup lookup =
                new Placeholder.Lookup(value, List.copyOf(arguments.keySet()), List.copyOf(arguments.values()));
        return terms.queries().placeholders().standFor(lookup, correlation);
    }
}
