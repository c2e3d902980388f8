package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.syntax.TypeName;
import java.util.Optional;

/** Reads constants: numbers, strings, NULL, TRUE and FALSE, and strings with a type before them. */
final class Literals {
    private Literals() {}

    /** The constant that comes next. If there is none, the cursor stays. */
    static Optional<Term> read(Tokens tokens) {
        Token first = tokens.peek();
        Location location = first.location();
        if (first.form() == Token.Form.NUMBER) {
            return Optional.of(new Term.Numeral(tokens.next().value(), location));
        } else if (first.form() == Token.Form.STRING) {
            return Optional.of(string(tokens));
        } else if (tokens.take("null")) {
            return Optional.of(new Term.Untyped(null, location));
        } else if (tokens.take("true") || tokens.take("false")) {
            return Optional.of(new Term.Truth(first.is("true"), location));
        } else if (TypeName.startsLiteral(tokens)) {
            TypeName type = TypeName.readBeforeLiteral(tokens);
            Term string = string(tokens);
            return Optional.of(new Term.Cast(string, type.withFields(tokens), location));
        }
        return Optional.empty();
    }

    private static Term string(Tokens tokens) {
        Token string = tokens.next();
        return new Term.Untyped(string.value(), string.location());
    }
}
