package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.internal.type.RelationName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An expression as written: its names are not looked up and it has no type yet. */
public sealed interface Term {
    Location location();

    /** A column, after the table and schema that qualify it, if any. */
    record Reference(List<String> qualifier, String name, Location location) implements Term {}

    /** A {@code *} or {@code t.*}. */
    record Star(List<String> qualifier, Location location) implements Term {}

    /** A number, with the minus sign that stands before it. */
    record Numeral(String text, Location location) implements Term {}

    /** A string or NULL, which takes its type from its surroundings. */
    record Untyped(@Nullable String text, Location location) implements Term {}

    /** A value that is given with the query, and then counts as {@link Untyped}. Its index is from 0. */
    record Parameter(int index, Location location) implements Term {}

    record Truth(boolean value, Location location) implements Term {}

    /** An operator that is written as a symbol, with one operand or two. */
    record Operation(String symbol, List<Term> operands, Location location) implements Term {}

    /** An operator that is written in words. {@code NOT IN} and its like are a NOT around the plain form. */
    record Condition(Test test, List<Term> operands, Location location) implements Term {}

    enum Test {
        AND,
        OR,
        NOT,
        IS_NULL,
        IS_TRUE,
        IS_FALSE,
        IS_UNKNOWN,
        IS_DISTINCT_FROM,
        BETWEEN,
        BETWEEN_SYMMETRIC,
        IN,
        /** The text, the pattern and perhaps an escape character. */
        LIKE
    }

    record Cast(Term operand, TypeName type, Location location) implements Term {}

    record Case(Optional<Term> subject, List<When> branches, Optional<Term> otherwise, Location location)
            implements Term {}

    record When(Term condition, Term result) {}

    record Call(
            String name,
            List<Term> arguments,
            boolean distinct,
            List<Ordering> orderBy,
            Optional<Term> filter,
            Optional<WindowSyntax> over,
            Location location)
            implements Term {
        public static Call of(String name, List<Term> arguments, Location location) {
            return new Call(name, arguments, false, List.of(), Optional.empty(), Optional.empty(), location);
        }

        /** Whether it has none of the clauses that only aggregates and window functions take. */
        public boolean isPlain() {
            return !distinct && orderBy.isEmpty() && filter.isEmpty() && over.isEmpty();
        }
    }

    /** An argument written as {@code name => value}. */
    record Named(String parameter, Term value, Location location) implements Term {}

    record Collated(Term text, RelationName collation, Location location) implements Term {}

    record ArrayOf(List<Term> elements, Location location) implements Term {}

    record Subscript(Term container, Term index, Location location) implements Term {}

    record Slice(Term array, Optional<Term> lower, Optional<Term> upper, Location location) implements Term {}

    /** A comparison with ANY or ALL of an array's elements. */
    record QuantifiedArray(String symbol, boolean all, Term left, Term array, Location location) implements Term {}

    /** A comparison with ANY or ALL of a query's rows. {@code IN} is {@code = ANY}. */
    record QuantifiedQuery(String symbol, boolean all, Term left, QuerySyntax query, Location location)
            implements Term {}

    /** A query that stands for its one value. */
    record Subquery(QuerySyntax query, Location location) implements Term {}

    record Exists(QuerySyntax query, Location location) implements Term {}

    record ArrayQuery(QuerySyntax query, Location location) implements Term {}

    /** Several terms in parentheses. */
    record Row(List<Term> fields, Location location) implements Term {}
}
