package dev.lockstep.sql.internal.binder;

import dev.lockstep.sql.internal.syntax.Term;
import java.util.Optional;

/** The names that PostgreSQL gives to result columns without an alias. */
final class ColumnNames {
    private ColumnNames() {}

    static String of(Term term) {
        return inherited(term).orElseGet(() -> {
            if (term instanceof Term.Cast cast) {
                return cast.type().name();
            }
            return term instanceof Term.Case ? "case" : "?column?";
        });
    }

    /** The name of a column or function, which shows through casts and through the ELSE of a CASE. */
    private static Optional<String> inherited(Term term) {
        if (term instanceof Term.Reference reference) {
            return Optional.of(reference.name());
        } else if (term instanceof Term.Call call) {
            return Optional.of(call.name());
        } else if (term instanceof Term.Cast cast) {
            return inherited(cast.operand());
        } else if (term instanceof Term.Case choice) {
            return choice.otherwise().flatMap(ColumnNames::inherited);
        }
        return Optional.empty();
    }
}
