package dev.lockstep.sql.internal.binder.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose names are resolved and whose type is known.
 *
 * @param untyped whether it is a string or NULL that will take its type from its use. Until then it counts as text.
 *
 * @param onTyped is told the type that such a value takes, and gives the type by which its text is read
 *
 * @param zone that in which such a value is read
 */
public record BoundValue(
        Expression expression,
        boolean untyped,
        Location location,
        CollationDerivation collation,
        UnaryOperator<Type> onTyped,
        Supplier<Zone> zone) {
    /** A value that the planner has made, and that brings no collation. */
    public static BoundValue typed(Expression expression, Location location) {
        return typed(expression, location, CollationDerivation.NONE);
    }

    public static BoundValue typed(Expression expression, Location location, CollationDerivation collation) {
        return new BoundValue(expression, false, location, collation, type -> type, () -> Zone.UTC);
    }

    /** A string of the planner's own. */
    public static BoundValue untyped(@Nullable String text, Location location) {
        return new BoundValue(literal(text), true, location, CollationDerivation.NONE, type -> type, () -> Zone.UTC);
    }

    public static BoundValue untyped(
            @Nullable String text, Location location, StatementLocale locale, UnaryOperator<Type> onTyped) {
        return new BoundValue(
                literal(text), true, location, locale.derivations.byDefault(Type.TEXT), onTyped, locale::zone);
    }

    private static Expression literal(@Nullable String text) {
        return Expression.Literal.of(text == null ? null : text.getBytes(UTF_8), Type.TEXT);
    }

    /** Another value in the same place and collation. */
    public BoundValue as(Expression value) {
        return typed(value, location, collation);
    }

    public BoundValue at(Location place) {
        return new BoundValue(expression, untyped, place, collation, onTyped, zone);
    }

    public BoundValue under(CollationDerivation other) {
        return new BoundValue(expression, untyped, location, other, onTyped, zone);
    }

    public Type type() {
        return expression.type();
    }

    public Kind kind() {
        return type().kind();
    }

    public String typeName() {
        return untyped ? "unknown" : type().plain().name();
    }

    public TextOrder order() {
        return collation.order(type(), location);
    }

    public TextOrder equality() {
        return collation.equality(type(), location);
    }
}
