package dev.lockstep.sql.internal.binder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A term with its meaning.
 *
 * @param untyped whether it is a string or NULL that will take its type from its use. Until then it counts as text.
 * @param onTyped is told the type that such a value takes
 */
record Bound(Expression expression, boolean untyped, Location location, Consumer<Type> onTyped) {
    static Bound typed(Expression expression, Location location) {
        return new Bound(expression, false, location, type -> {});
    }

    static Bound untyped(@Nullable String text, Location location) {
        return untyped(text, location, type -> {});
    }

    static Bound untyped(@Nullable String text, Location location, Consumer<Type> onTyped) {
        Expression literal = Expression.Literal.of(text == null ? null : text.getBytes(UTF_8), Type.TEXT);
        return new Bound(literal, true, location, onTyped);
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
}
