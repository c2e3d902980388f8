package dev.lockstep.sql.internal.binder;

import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The names of a query around the one in hand.
 *
 * @param clause the binder of the clause that holds the subquery, or null for a lateral item of FROM
 */
record Enclosing(
        Scope scope,
        Correlation correlation,
        @Nullable TermBinder clause,
        @Nullable Enclosing outer) {
    /** A column, from the nearest query that has its name. */
    static Field resolve(Term.Reference reference, Scope scope, @Nullable Enclosing enclosing) {
        Optional<Field> local = scope.find(reference);
        if (local.isPresent()) {
            return local.get();
        }
        List<Scope> scopes = new ArrayList<>(List.of(scope));
        for (Enclosing level = enclosing; level != null; level = level.outer) {
            Optional<Field> found = level.scope.find(reference);
            if (found.isPresent()) {
                Expression parameter =
                        level.correlation.parameterFor(found.get().read().expression());
                return new Field(reference.name(), Bound.typed(parameter, reference.location()));
            }
            scopes.add(level.scope);
        }
        throw Scope.unknown(reference, scopes);
    }
}
