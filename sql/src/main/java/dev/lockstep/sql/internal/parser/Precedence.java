package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How tightly PostgreSQL's operators bind, from the loosest to the tightest. */
enum Precedence {
    OR,
    AND,
    NOT,
    IS,
    COMPARISON,
    PATTERN,
    OTHER,
    SUM,
    PRODUCT,
    POWER,
    ZONE,
    COLLATE,
    SIGN,
    CAST;

    private static final List<Precedence> ALL = List.of(values());

    Precedence tighter() {
        return ALL.get(ALL.indexOf(this) + 1);
    }

    /** Whether {@code a < b < c} and its like mean anything. */
    boolean associates() {
        return this != IS && this != COMPARISON && this != PATTERN;
    }

    /** The level of the infix or postfix operator that comes next, if one does. */
    static @Nullable Precedence ofNext(Tokens tokens) {
        Token next = tokens.peek();
        if (next.form() == Token.Form.OPERATOR) {
            return ofSymbol(next.value());
        } else if (next.form() != Token.Form.WORD) {
            return next.is("::") ? CAST : null;
        }
        return switch (next.value()) {
            case "or" -> OR;
            case "and" -> AND;
            case "is", "isnull", "notnull" -> IS;
            case "not" -> isPattern(tokens.peek(1)) ? PATTERN : null;
            case "at" -> tokens.at("at time zone") ? ZONE : null;
            case "similar" -> tokens.at("similar to") ? PATTERN : null;
            case "collate" -> COLLATE;
            default -> isPattern(next) ? PATTERN : null;
        };
    }

    private static boolean isPattern(Token word) {
        return word.is("in") || word.is("between") || word.is("like") || word.is("ilike") || word.is("similar");
    }

    private static Precedence ofSymbol(String symbol) {
        return switch (symbol) {
            case "=", "<>", "<", "<=", ">", ">=" -> COMPARISON;
            case "+", "-" -> SUM;
            case "*", "/", "%" -> PRODUCT;
            case "^" -> POWER;
            default -> OTHER;
        };
    }
}
