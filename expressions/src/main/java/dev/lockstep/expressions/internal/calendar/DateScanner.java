package dev.lockstep.expressions.internal.calendar;

import dev.lockstep.expressions.internal.text.Texts;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.List;
import java.util.function.IntPredicate;

/** A cursor on the text of {@code to_date} and {@code to_timestamp}. */
final class DateScanner {
    private final String text;
    private int at;

    DateScanner(String text) {
        this.text = text;
    }

    boolean isAtEnd() {
        return at == text.length();
    }

    int position() {
        return at;
    }

    /** Skips one character, if it passes a test. */
    boolean skip(IntPredicate test) {
        boolean passes = !isAtEnd() && test.test(text.codePointAt(at));
        at = passes ? text.offsetByCodePoints(at, 1) : at;
        return passes;
    }

    /** Gives how many there were. */
    int skipSpaces() {
        int count = 0;
        while (skip(DateScanner::isSpace)) {
            count++;
        }
        return count;
    }

    boolean follows(char character) {
        return at > 0 && text.charAt(at - 1) == character;
    }

    /** A signed number of any length. */
    int number(String field) {
        return number(field, text.length());
    }

    /** A number that touches the next, and so must fill its width. */
    int numberOfWidth(String field, int width) {
        skipSpaces();
        int end = at + width;
        int number = number(field, Math.min(end, text.length()));
        if (at < end) {
            throw invalid(field);
        }
        return number;
    }

    private int number(String field, int end) {
        skipSpaces();
        int start = at;
        skip(sign -> sign == '+' || sign == '-');
        while (at < end && isDigit(text.charAt(at))) {
            at++;
        }
        try {
            return Integer.parseInt(text, start, at, 10);
        } catch (NumberFormatException e) {
            throw invalid(field);
        }
    }

    /** The index of the word that comes next, in any case. */
    int oneOf(String field, List<String> words) {
        for (String word : words) {
            if (text.regionMatches(true, at, word, 0, word.length())) {
                at += word.length();
                return words.indexOf(word);
            }
        }
        throw invalid(field);
    }

    LockstepException invalid(String field) {
        return ErrorCode.VALUE_INVALID.error("invalid value for " + field + " in \"" + Texts.left(text, 80) + "\"");
    }

    static boolean isSpace(int character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }

    static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }

    static boolean isSeparator(int character) {
        return isSpace(character) || (character > ' ' && character < 0x7F && !Character.isLetterOrDigit(character));
    }
}
