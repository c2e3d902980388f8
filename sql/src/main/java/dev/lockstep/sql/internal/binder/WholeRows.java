package dev.lockstep.sql.internal.binder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.Lists;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A table's name as an argument of a JSON function, as in {@code jsonb_agg(t)}: an object of the row's columns. */
final class WholeRows {
    private static final Set<String> TO_JSONB =
            Set.of("to_jsonb", "jsonb_agg", "jsonb_object_agg", "jsonb_build_object", "jsonb_build_array");
    private static final Set<String> TO_JSON =
            Set.of("to_json", "row_to_json", "json_agg", "json_object_agg", "json_build_object", "json_build_array");

    private WholeRows() {}

    static Optional<Bound> asJson(String function, Term argument, Scope scope) {
        Location location = argument.location();
        List<String> name = argument instanceof Term.Star star
                ? star.qualifier()
                : argument instanceof Term.Reference bare && bare.qualifier().isEmpty() && !scope.has(bare.name())
                        ? List.of(bare.name())
                        : List.of();
        if (name.isEmpty() || !(TO_JSONB.contains(function) || TO_JSON.contains(function))) {
            return Optional.empty();
        }
        return scope.range(name, location)
                .filter(range -> range.whole() != Scope.Whole.VALUE)
                .map(range -> {
                    List<Field> fields = Lists.map(range.fields(), field -> field.at(location));
                    Expression object = TO_JSONB.contains(function) ? jsonb(fields, location) : json(fields, location);
                    if (range.whole() == Scope.Whole.ROW) {
                        return Bound.typed(object, location);
                    } else if (range.key().isEmpty()) {
                        throw location.unsupported(
                                "a whole row without a primary key, on the padded side of an outer join,");
                    }
                    return Bound.typed(
                            Expressions.onlyIf(
                                    Expressions.not(
                                            new Expression.IsNull(range.key().get(0))),
                                    object),
                            location);
                });
    }

    private static Expression jsonb(List<Field> fields, Location location) {
        List<Bound> members = fields.stream()
                .flatMap(field -> Stream.of(text(field.name(), location), field.read()))
                .toList();
        return FunctionResolution.call("jsonb_build_object", members, location);
    }

    /** A row's json has no blanks, unlike that of {@code json_build_object}. */
    private static Expression json(List<Field> fields, Location location) {
        List<Bound> pieces = new ArrayList<>(List.of(text("{", location)));
        for (Field field : fields) {
            pieces.add(text(
                    (pieces.size() == 1 ? "" : ",") + new String(Jsonb.string(field.name()), UTF_8) + ":", location));
            Expression value =
                    new Expression.Cast(FunctionResolution.call("to_json", List.of(field.read()), location), Type.TEXT);
            pieces.add(Bound.typed(
                    new Expression.Coalesce(
                            List.of(value, text("null", location).expression()), Type.TEXT),
                    location));
        }
        pieces.add(text("}", location));
        return new Expression.Cast(FunctionResolution.call("concat", pieces, location), Type.of(Kind.JSON));
    }

    private static Bound text(String text, Location location) {
        return Bound.typed(Bound.untyped(text, location).expression(), location);
    }
}
