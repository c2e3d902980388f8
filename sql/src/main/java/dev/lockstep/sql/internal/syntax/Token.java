package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.Set;

/**
 * One lexical unit.
 *
 * @param value a word in lower case, or a quoted name or string without its quotes and escapes
 * @param start the offset of its first character in the flow's text
 */
public record Token(Form form, String value, Location location, int start, int end) {
    /** The words that PostgreSQL takes as the name of a table or column only in quotes. */
    private static final Set<String> RESERVED = Set.of("""
            all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate
            collation column concurrently constraint create cross current_catalog current_date current_role
            current_schema current_time current_timestamp current_user default deferrable desc distinct do else end
            except false fetch for foreign freeze from full grant group having ilike in initially inner intersect into
            is isnull join lateral leading left like limit localtime localtimestamp natural not notnull null offset on
            only or order outer overlaps placing primary references returning right select session_user similar some
            symmetric table tablesample then to trailing true union unique user using variadic verbose when where
            window with""".split("\\s+"));

    public enum Form {
        WORD,
        QUOTED_NAME,
        NUMBER,
        STRING,
        /** A bit string, or a string or name with an N or U&amp; before it. */
        PREFIXED,
        /** A {@code $} and a number. */
        PARAMETER,
        OPERATOR,
        PUNCTUATION,
        END
    }

    /** Whether this is the given keyword, operator or punctuation. */
    public boolean is(String text) {
        return (form == Form.WORD || form == Form.OPERATOR || form == Form.PUNCTUATION) && value.equals(text);
    }

    public boolean isName() {
        return isLabel() && !(form == Form.WORD && RESERVED.contains(value));
    }

    /** Whether this can follow a dot or AS, where even reserved words are names. */
    public boolean isLabel() {
        return form == Form.WORD || form == Form.QUOTED_NAME;
    }

    public Name asName() {
        return new Name(value, location);
    }

    public boolean sameAs(Token other) {
        return form == other.form && value.equals(other.value);
    }

    public LockstepException unexpected() {
        String place = form == Form.END ? "the end of the statement" : "or near \"" + value + "\"";
        return location.error(ErrorCode.SQL_SYNTAX, "syntax error at " + place);
    }
}
