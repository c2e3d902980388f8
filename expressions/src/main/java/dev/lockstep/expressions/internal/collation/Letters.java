package dev.lockstep.expressions.internal.collation;

import java.util.function.IntUnaryOperator;

/**
 * The case and the classes of characters in one locale. By default, changing the case maps one character to one
 * character.
 */
public interface Letters {
    /** The classes of a regular expression that depend on the locale. */
    enum CharacterClass {
        ALNUM,
        ALPHA,
        DIGIT,
        GRAPH,
        LOWER,
        PRINT,
        PUNCT,
        SPACE,
        UPPER
    }

    boolean is(CharacterClass kind, int character);

    /** As a regular expression has it. */
    int upper(int character);

    default String upper(String text) {
        return map(text, this::upper);
    }

    int lower(int character);

    default String lower(String text) {
        return map(text, this::lower);
    }

    /** {@code initcap}, to which a word is a run of letters and digits. */
    default String capitalize(String text) {
        StringBuilder result = new StringBuilder();
        int[] characters = text.codePoints().toArray();
        for (int start = 0, end = 1; start < characters.length; start = end++) {
            while (end < characters.length && is(CharacterClass.ALNUM, characters[end - 1])) {
                end++;
            }
            result.append(title(characters[start])).append(lower(new String(characters, start + 1, end - start - 1)));
        }
        return result.toString();
    }

    /** A character at the start of a word. */
    default String title(int character) {
        return upper(Character.toString(character));
    }

    static String map(String text, IntUnaryOperator change) {
        StringBuilder result = new StringBuilder(text.length());
        for (int at = 0; at < text.length(); at += Character.charCount(text.codePointAt(at))) {
            result.appendCodePoint(change.applyAsInt(text.codePointAt(at)));
        }
        return result.toString();
    }
}
