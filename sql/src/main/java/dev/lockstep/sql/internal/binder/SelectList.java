package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** The result columns of one SELECT, to which its GROUP BY and ORDER BY can refer by name or position. */
final class SelectList {
    private final TermBinder terms;
    private final List<BoundColumn> fields = new ArrayList<>();
    private final Map<Expression, Expression> groupedConstants = new HashMap<>();

    SelectList(TermBinder terms) {
        this.terms = terms;
    }

    List<BoundColumn> fields() {
        return List.copyOf(fields);
    }

    List<BoundValue> values() {
        return Lists.map(fields, BoundColumn::value);
    }

    void add(QuerySyntax.Item item) {
        Term term = item.term();
        if (term instanceof Term.Star star) {
            if (item.alias().isPresent()) {
                throw item.alias().get().location().invalid("a star cannot have an alias");
            }
            fields.addAll(terms.scope().expand(star, terms.queries().enclosing()));
            return;
        }
        // A bare column is only passed on, so its type does not matter yet.
        BoundValue value =
                term instanceof Term.Reference column ? terms.resolve(column).value() : terms.bind(term);
        fields.add(new BoundColumn(
                item.alias()
                        .map(Name::text)
                        .orElseGet(() -> ColumnNames.of(term, terms.queries().context())),
                value));
    }

    /** Here a result column's name comes before an input column's. */
    BoundValue sortKey(Term term, String clause) {
        OptionalInt output = meantBy(term, clause);
        return output.isPresent() ? use(output.getAsInt(), term) : terms.bind(term);
    }

    /** The result column that a term of GROUP BY means. Here an input column's name comes first. */
    Optional<BoundValue> groupKey(Term term) {
        OptionalInt output =
                term instanceof Term.Reference column && terms.scope().has(column.name())
                        ? OptionalInt.empty()
                        : meantBy(term, "GROUP BY");
        if (output.isEmpty()) {
            return Optional.empty();
        }
        BoundColumn field = fields.get(output.getAsInt());
        if (field.value().expression() instanceof Expression.Literal constant) {
            // A grouped constant is null in the grouping sets that leave it out, so it must differ from the same
            // constant elsewhere.
            groupedConstants.put(constant, new Expression.Coalesce(List.of(constant), constant.type()));
            fields.set(output.getAsInt(), field.as(asGrouped(constant)));
        }
        return Optional.of(use(output.getAsInt(), term));
    }

    Expression asGrouped(Expression value) {
        return groupedConstants.getOrDefault(value, value);
    }

    /** Makes text of the literals that are still untyped. */
    void settleTypes() {
        fields.replaceAll(field -> field.as(field.value().expression()));
    }

    private BoundValue use(int index, Term term) {
        BoundColumn field = fields.get(index);
        fields.set(index, field.as(field.value().expression()));
        return fields.get(index).at(term.location()).read();
    }

    private OptionalInt meantBy(Term term, String clause) {
        if (term instanceof Term.Numeral || term instanceof Term.Untyped || term instanceof Term.Truth) {
            int position = term instanceof Term.Numeral number && number.text().matches("\\d{1,9}")
                    ? Integer.parseInt(number.text())
                    : 0;
            if (position < 1 || position > fields.size()) {
                throw term.location().invalid("a constant in " + clause + " must be a position in the select list");
            }
            return OptionalInt.of(position - 1);
        }
        if (!(term instanceof Term.Reference alias) || !alias.qualifier().isEmpty()) {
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
            throw term.location()
                    .error(ErrorCode.SQL_AMBIGUOUS_NAME, clause + " \"" + alias.name() + "\" is ambiguous");
        }
        return IntStream.of(named).findFirst();
    }
}
