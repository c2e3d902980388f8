package dev.lockstep.sql.internal.binder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.binder.call.FunctionResolution;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A table's name or a {@code ROW(...)} as an argument. A row has no type here, so each use makes another value of it:
 * an object for {@code jsonb_agg(t)} and its like, and for {@code count(t)} something that is null where the row is.
 */
final class WholeRow {
    private static final Set<String> TO_JSONB =
            Set.of("to_jsonb", "jsonb_agg", "jsonb_object_agg", "jsonb_build_object", "jsonb_build_array");
    private static final Set<String> TO_JSON = Set.of(
            "to_json",
            "row_to_json",
            "array_to_json",
            "json_agg",
            "json_object_agg",
            "json_build_object",
            "json_build_array");

    /** The kinds whose values compare differently once they are converted to jsonb. */
    private static final Set<Kind> CHANGED_BY_JSONB = EnumSet.of(Kind.INTERVAL, Kind.CHAR, Kind.JSON, Kind.JSONB);

    private final List<BoundColumn> fields;
    private final Optional<Scope.Range> range;
    private final StatementContext context;
    private final Location location;

    private WholeRow(List<BoundColumn> fields, Optional<Scope.Range> range, TermBinder terms, Location location) {
        this.fields = Lists.map(fields, field -> field.at(location));
        this.range = range;
        this.context = terms.queries().context();
        this.location = location;
    }

    /** The value that a function takes in place of an argument, if that is a row or an aggregated array of rows. */
    static Optional<BoundValue> asArgument(Term.Call call, Term argument, TermBinder terms) {
        boolean isBinary = TO_JSONB.contains(call.name());
        boolean takesJson = isBinary || TO_JSON.contains(call.name());
        if (takesJson
                && argument instanceof Term.Call rows
                && rows.name().equals("array_agg")
                && !rows.distinct()
                && rows.arguments().size() == 1
                && isOne(rows.arguments().get(0), terms)) {
            Term object = Term.Call.of(isBinary ? "to_jsonb" : "to_json", rows.arguments(), rows.location());
            return Optional.of(terms.bind(new Term.Call(
                    rows.name(), List.of(object), false, rows.orderBy(), rows.filter(), rows.over(), rows.location())));
        } else if (!(takesJson || call.name().equals("count")) || !isOne(argument, terms)) {
            return Optional.empty();
        }
        WholeRow row = of(argument, terms);
        Expression value;
        if (takesJson) {
            value = row.unlessPadded(isBinary ? row.jsonb() : row.json());
        } else {
            value = call.distinct() ? row.unlessPadded(row.identity()) : row.presence();
        }
        return Optional.of(BoundValue.typed(value, argument.location()));
    }

    static boolean isOne(Term term, TermBinder terms) {
        return term instanceof Term.Row || rangeOf(term, terms).isPresent();
    }

    private static WholeRow of(Term term, TermBinder terms) {
        Optional<Scope.Range> range = rangeOf(term, terms);
        if (range.isPresent()) {
            return new WholeRow(range.get().fields(), range, terms, term.location());
        }
        List<BoundColumn> fields = new ArrayList<>();
        for (BoundValue value : terms.bind(((Term.Row) term).fields())) {
            fields.add(
                    new BoundColumn("f" + (fields.size() + 1), BoundValue.typed(value.expression(), value.location())));
        }
        return new WholeRow(fields, range, terms, term.location());
    }

    private static Optional<Scope.Range> rangeOf(Term term, TermBinder terms) {
        OuterScope enclosing = terms.queries().enclosing();
        List<String> name = List.of();
        if (term instanceof Term.Star star) {
            name = star.qualifier();
        } else if (term instanceof Term.Reference bare
                && bare.qualifier().isEmpty()
                && !OuterScope.isColumn(bare, terms.scope(), enclosing)) {
            name = List.of(bare.name());
        }
        return OuterScope.range(name, term.location(), terms.scope(), enclosing)
                .filter(range -> range.whole() != Scope.Whole.VALUE);
    }

    private Expression presence() {
        return range.map(context::presenceOf).orElse(Expressions.TRUE);
    }

    private Expression unlessPadded(Expression value) {
        return range.filter(table -> table.whole() == Scope.Whole.PADDED_ROW).isPresent()
                ? Expressions.onlyIf(Expressions.not(new Expression.IsNull(presence())), value)
                : value;
    }

    /** A value that is equal for equal rows. */
    private Expression identity() {
        for (BoundColumn field : fields) {
            if (CHANGED_BY_JSONB.contains(field.read().type().scalar().kind())) {
                throw location.unsupported(
                        "comparing rows with a field of type " + field.read().typeName());
            }
        }
        return FunctionResolution.call("jsonb_build_array", Lists.map(fields, BoundColumn::read), location);
    }

    private Expression jsonb() {
        List<BoundValue> members = fields.stream()
                .flatMap(field -> Stream.of(text(field.name()), field.read()))
                .toList();
        return FunctionResolution.call("jsonb_build_object", members, location);
    }

    /** A row's json has no blanks, unlike that of {@code json_build_object}. */
    private Expression json() {
        List<BoundValue> pieces = new ArrayList<>(List.of(text("{")));
        for (BoundColumn field : fields) {
            pieces.add(text((pieces.size() == 1 ? "" : ",") + new String(Jsonb.string(field.name()), UTF_8) + ":"));
            Expression value =
                    new Expression.Cast(FunctionResolution.call("to_json", List.of(field.read()), location), Type.TEXT);
            pieces.add(BoundValue.typed(
                    new Expression.Coalesce(List.of(value, text("null").expression()), Type.TEXT), location));
        }
        pieces.add(text("}"));
        return new Expression.Cast(FunctionResolution.call("concat", pieces, location), Type.of(Kind.JSON));
    }

    private BoundValue text(String text) {
        return BoundValue.typed(BoundValue.untyped(text, location).expression(), location);
    }
}
