package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.TypeName;
import java.util.List;

/** What a placeholder in an {@link Outline} stands for. */
sealed interface Piece {
    Location location();

    record Identifier(Name name) implements Piece {
        @Override
        public Location location() {
            return name.location();
        }
    }

    record Operand(Term term) implements Piece {
        @Override
        public Location location() {
            return term.location();
        }
    }

    record Symbol(String text, Location location) implements Piece {}

    /** An operator in words, such as {@code IS NOT NULL}, which is the negated form of its test. */
    record Words(Term.Test test, boolean negated, Location location) implements Piece {}

    /** {@code [NOT] IN} with its list. */
    record InList(Words words, List<Term> items) implements Piece {
        @Override
        public Location location() {
            return words.location();
        }
    }

    /** USING, which an outline writes as an ON. */
    record Using(List<Name> columns, Location location) implements Piece {}

    record Escape(Location location) implements Piece {}

    record CastTo(TypeName type, Location location) implements Piece {}
}
