package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Optional;

/** Binds the syntax of arrays. */
final class ArrayTerms {
    private ArrayTerms() {}

    /** @param target the type to which the constructor is cast at once, as in {@code ARRAY[]::int[]} */
    static Expression constructor(List<Bound> elements, Optional<Type> target, Location location) {
        throw location.unsupported("ARRAY");
    }

    static Expression subscript(Bound container, Bound index, Location location) {
        throw location.unsupported("a subscript");
    }

    static Expression slice(Bound array, Optional<Bound> lower, Optional<Bound> upper, Location location) {
        throw location.unsupported("a slice");
    }

    static Expression quantified(String symbol, boolean all, Bound left, Bound array, Location location) {
        throw location.unsupported(all ? "ALL" : "ANY");
    }
}
