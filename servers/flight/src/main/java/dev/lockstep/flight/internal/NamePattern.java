package dev.lockstep.flight.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.internal.type.Type;
import java.util.Objects;

/** A discovery's filter, which is a pattern of SQL's LIKE. */
record NamePattern(Expression pattern) {
    static NamePattern of(boolean isGiven, String pattern) {
        return new NamePattern(text(isGiven ? pattern : "%"));
    }

    boolean matches(String name) {
        return Objects.equals(
                Evaluator.constant(Functions.call("~~", text(name), pattern)).value(), 1L);
    }

    private static Expression text(String value) {
        return Expression.Literal.of(value.getBytes(UTF_8), Type.TEXT);
    }
}
