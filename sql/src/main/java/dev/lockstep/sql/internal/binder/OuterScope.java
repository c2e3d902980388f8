package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.sql.internal.binder.planning.Correlation;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The names that an enclosing query makes visible to a subquery.
 *
 * @param clause the binder of the clause that holds the subquery, or null for a lateral item of FROM
 */
record OuterScope(
        Scope scope,
        Correlation correlation,
        @Nullable TermBinder clause,
        @Nullable OuterScope outer) {
    /** A column, from the nearest query that has its name. */
    static BoundColumn resolve(Term.Reference reference, Scope scope, @Nullable OuterScope enclosing) {
        boolean isColumn = isColumn(reference, scope, enclosing);
        Function<Scope, Optional<BoundColumn>> find =
                names -> isColumn && !names.has(reference.name()) ? Optional.empty() : names.find(reference);
        Optional<BoundColumn> local = find.apply(scope);
        if (local.isPresent()) {
            return local.get();
        }
        List<Scope> scopes = new ArrayList<>(List.of(scope));
        for (OuterScope level = enclosing; level != null; level = level.outer) {
            Optional<BoundColumn> found = find.apply(level.scope);
            if (found.isPresent()) {
                Expression parameter =
                        level.correlation.parameterFor(found.get().read().expression());
                return new BoundColumn(
                        reference.name(), found.get().value().as(parameter).at(reference.location()));
            }
            scopes.add(level.scope);
        }
        throw Scope.unknown(reference, scopes);
    }

    /** Whether a bare name is that of a column. Even one of a query around comes before the name of a table. */
    static boolean isColumn(Term.Reference reference, Scope scope, @Nullable OuterScope enclosing) {
        return reference.qualifier().isEmpty()
                && (scope.has(reference.name())
                        || (enclosing != null && isColumn(reference, enclosing.scope, enclosing.outer)));
    }

    /** A table, from the nearest query that has its name. */
    static Optional<Scope.Range> range(
            List<String> name, Location location, Scope scope, @Nullable OuterScope enclosing) {
        Optional<Scope.Range> found = scope.range(name, location);
        for (OuterScope level = enclosing; found.isEmpty() && level != null; level = level.outer) {
            Correlation correlation = level.correlation;
            found = level.scope.range(name, location).map(range -> range.restated(correlation::parameterFor));
        }
        return found;
    }
}
