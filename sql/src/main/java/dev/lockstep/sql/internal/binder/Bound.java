package dev.lockstep.sql.internal.binder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A term with its meaning.
 *
 * @param untyped whether it is a string or NULL that will take its type from its use. Until then it counts as text.
 * @param onTyped is told the type that such a value takes
 * @param zone that in which such a value is read
 */
record Bound(
        Expression expression,
        boolean untyped,
        Location location,
        Derivation collation,
        Consumer<Type> onTyped,
        Supplier<Zone> zone) {
    /** A value that the planner has made, and that brings no collation. */
    static Bound typed(Expression expression, Location location) {
        return typed(expression, location, Derivation.NONE);
    }

    static Bound typed(Expression expression, Location location, Derivation collation) {
        return new Bound(expression, false, location, collation, type -> {}, () -> Zone.UTC);
    }

    /** A string of the planner's own. */
    static Bound untyped(@Nullable String text, Location location) {
        return new Bound(literal(text), true, location, Derivation.NONE, type -> {}, () -> Zone.UTC);
    }

    static Bound untyped(@Nullable String text, Location location, StatementLocale locale, Consumer<Type> onTyped) {
        return new Bound(literal(text), true, location, locale.derivations.byDefault(Type.TEXT), onTyped, locale::zone);
    }

    private static Expression literal(@Nullable String text) {
        return Expression.Literal.of(text == null ? null : text.getBytes(UTF_8), Type.TEXT);
    }

    /** Another value in the same place and collation. */
    Bound as(Expression value) {
        return typed(value, location, collation);
    }

    Bound at(Location place) {
        return new Bound(expression, untyped, place, collation, onTyped, zone);
    }

    Bound under(Derivation other) {
        return new Bound(expression, untyped, location, other, onTyped, zone);
    }

    Type type() {
        return expression.type();
    }

    Kind kind() {
        return type().kind();
    }

    String typeName() {
        return untyped ? "unknown" : type().plain().name();
    }

    TextOrder order() {
        return collation.order(type(), location);
    }

    TextOrder equality() {
        return collation.equality(type(), location);
    }
}
