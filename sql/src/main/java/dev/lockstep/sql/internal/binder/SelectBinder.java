package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Binds one SELECT, clause by clause in the order in which SQL applies them. */
final class SelectBinder {
    private final QuerySyntax.Select select;
    private final QueryBinder queries;
    private final Scope scope;
    private final Grouping grouping;
    private final TermBinder outputs;
    private final List<Field> fields = new ArrayList<>();
    private Plan plan;

    private SelectBinder(QuerySyntax.Select select, QueryBinder queries) {
        FromBinder.Rows from = new FromBinder(queries).bind(select.from());
        this.select = select;
        this.queries = queries;
        this.scope = from.scope();
        this.plan = from.plan();
        this.grouping = new Grouping(scope, plan.types().size());
        this.outputs = new TermBinder(scope, grouping);
    }

    static BoundQuery bind(QuerySyntax.Select select, QueryBinder queries) {
        return new SelectBinder(select, queries).bind();
    }

    private BoundQuery bind() {
        select.where().ifPresent(this::where);
        select.items().forEach(this::item);
        for (List<Term> set : select.groupBy().map(QuerySyntax.GroupBy::sets).orElse(List.of())) {
            if (grouping.writtenGroups() > 0 || set.isEmpty()) {
                throw select.location().unsupported("GROUPING SETS");
            }
            set.forEach(this::groupBy);
        }
        Optional<Bound> having =
                select.having().map(term -> Bound.typed(outputs.condition(term, "HAVING"), term.location()));
        if (grouping.hasCalls() || !select.groupBy().isEmpty() || having.isPresent()) {
            aggregate(having);
        }
        if (select.distinct()) {
            distinct();
        }
        return new BoundQuery(plan, List.copyOf(fields));
    }

    private void where(Term term) {
        plan = new Plan.Filter(
                plan, TermBinder.withoutAggregates(scope, "WHERE").condition(term, "WHERE"));
    }

    private void item(QuerySyntax.Item item) {
        Term term = item.term();
        if (term instanceof Term.Star star) {
            if (item.alias().isPresent()) {
                throw item.alias().get().location().invalid("a star cannot have an alias");
            }
            fields.addAll(scope.expand(star));
            return;
        }
        // A bare column is only passed on, so its type does not matter yet.
        Bound value =
                term instanceof Term.Reference column ? scope.resolve(column).value() : outputs.bind(term);
        fields.add(new Field(item.alias().map(Name::text).orElseGet(() -> ColumnNames.of(term)), value));
    }

    private void groupBy(Term term) {
        if (term instanceof Term.Row row) {
            if (row.fields().isEmpty()) {
                throw row.location().unsupported("GROUP BY ()");
            }
            row.fields().forEach(this::groupBy);
            return;
        }
        OptionalInt output = outputMeantBy(term);
        if (output.isEmpty()) {
            grouping.groupBy(TermBinder.withoutAggregates(scope, "GROUP BY").bind(term));
            return;
        }
        Field field = fields.get(output.getAsInt());
        grouping.groupBy(field.at(term.location()).read());
        fields.set(output.getAsInt(), restated(field, field.value().expression()));
    }

    /** The result column that a position stands for, or a name that no input column has. */
    private OptionalInt outputMeantBy(Term term) {
        if (term instanceof Term.Numeral || term instanceof Term.Untyped || term instanceof Term.Truth) {
            int position = term instanceof Term.Numeral number && number.text().matches("\\d{1,9}")
                    ? Integer.parseInt(number.text())
                    : 0;
            if (position < 1 || position > fields.size()) {
                throw term.location().invalid("a constant in GROUP BY must be a position in the select list");
            }
            return OptionalInt.of(position - 1);
        }
        if (!(term instanceof Term.Reference alias) || !alias.qualifier().isEmpty() || scope.has(alias.name())) {
            return OptionalInt.empty();
        }
        int[] named = IntStream.range(0, fields.size())
                .filter(i -> fields.get(i).name().equals(alias.name()))
                .toArray();
        if (IntStream.of(named)
                        .mapToObj(i -> fields.get(i).value().expression())
                        .distinct()
                        .count()
                > 1) {
            throw term.location().error(ErrorCode.SQL_AMBIGUOUS_NAME, "GROUP BY \"" + alias.name() + "\" is ambiguous");
        }
        return IntStream.of(named).findFirst();
    }

    private void aggregate(Optional<Bound> having) {
        fields.forEach(field -> grouping.admit(field.value()));
        having.ifPresent(grouping::admit);
        Plan.Aggregate aggregate = grouping.plan(plan);
        queries.noteWrittenGroups(aggregate, grouping.writtenGroups());
        plan = having.<Plan>map(condition -> new Plan.Filter(aggregate, grouping.lift(condition.expression())))
                .orElse(aggregate);
        fields.replaceAll(field -> field.value().untyped()
                ? field
                : restated(field, grouping.lift(field.value().expression())));
    }

    private void distinct() {
        List<Expression> values = fields.stream()
                .map(field -> field.read().expression())
                .distinct()
                .toList();
        List<Integer> all = IntStream.range(0, values.size()).boxed().toList();
        plan = new Plan.Aggregate(new Plan.Project(plan, values), all, List.of());
        fields.replaceAll(field -> restated(
                field,
                new Expression.ColumnRef(
                        values.indexOf(field.value().expression()),
                        field.value().type())));
    }

    private static Field restated(Field field, Expression expression) {
        return new Field(field.name(), Bound.typed(expression, field.value().location()));
    }
}
