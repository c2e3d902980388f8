package dev.lockstep.core.internal.query;

import dev.lockstep.format.error.LockstepException;
import java.util.Optional;

/**
 * Replaces an error's suggested next step with one that suits a query. The standard ones tell the user to fix a flow
 * or a view.
 */
public final class QueryErrors {
    private QueryErrors() {}

    /** The error, or a copy of it with the next action that suits a query. */
    public static LockstepException withQueryAdvice(LockstepException error) {
        return nextAction(error)
                .map(action -> error.copy().withNextAction(action))
                .orElse(error);
    }

    public static String report(LockstepException error) {
        return withQueryAdvice(error).report();
    }

    private static Optional<String> nextAction(LockstepException error) {
        return switch (error.code()) {
            case SQL_UNKNOWN_NAME ->
                Optional.of("Correct the name. A query reads the store's views, and the tables that it captures.");
            case VALUE_INVALID, VALUE_OUT_OF_RANGE, DIVISION_BY_ZERO, TOO_MANY_ROWS, RECURSION_LIMIT ->
                Optional.of("Guard the expression, or leave out the rows that make it fail.");
            case VIEW_MAY_DIFFER ->
                Optional.of("Remove the cause, or accept it by putting the remedy before the query.");
            default -> Optional.empty();
        };
    }
}
