package dev.lockstep.sql.internal.binder;

import dev.lockstep.sql.internal.syntax.Term;
import java.util.Optional;

/** The names that PostgreSQL gives to result columns without an alias. */
final class ColumnNames {
    private ColumnNames() {}

    /** The term must be bound. */
    static String of(Term term, StatementContext context) {
        return inherited(term, context).orElseGet(() -> ofItself(term));
    }

    private static String ofItself(Term term) {
        if (term instanceof Term.Cast cast) {
            return cast.type().relation().name();
        } else if (term instanceof Term.Collated collated) {
            return ofItself(collated.text());
        }
        return term instanceof Term.Case ? "case" : "?column?";
    }

    /** The name of a column or function, which shows through casts, subscripts and the ELSE of a CASE. */
    private static Optional<String> inherited(Term term, StatementContext context) {
        if (term instanceof Term.Reference reference) {
            return Optional.of(reference.name());
        } else if (term instanceof Term.Call call) {
            return Optional.of(call.name());
        } else if (term instanceof Term.Cast cast) {
            return inherited(cast.operand(), context);
        } else if (term instanceof Term.Collated collated) {
            return inherited(collated.text(), context);
        } else if (term instanceof Term.Case choice) {
            return choice.otherwise().flatMap(otherwise -> inherited(otherwise, context));
        } else if (term instanceof Term.Subscript subscript) {
            return Optional.of(of(subscript.container(), context));
        } else if (term instanceof Term.Slice slice) {
            return Optional.of(of(slice.array(), context));
        } else if (term instanceof Term.ArrayOf || term instanceof Term.ArrayQuery) {
            return Optional.of("array");
        }
        return term instanceof Term.Exists
                ? Optional.of("exists")
                : Optional.ofNullable(context.subqueryNames.get(term));
    }
}
