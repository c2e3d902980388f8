package dev.lockstep.operators.internal.regex;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The named sets of characters, as PostgreSQL has them in the locale C.UTF-8. */
public final class CharacterClasses {
    private CharacterClasses() {}

    static IntPredicate named(String name) {
        return switch (name) {
            case "alnum" -> CharacterClasses::isAlphanumeric;
            case "alpha" -> c -> isAlphanumeric(c) && !isDigit(c);
            case "ascii" -> c -> c < 0x80;
            case "blank" -> c -> c == ' ' || c == '\t';
            case "cntrl" -> Character::isISOControl;
            case "digit" -> CharacterClasses::isDigit;
            case "graph" -> CharacterClasses::isVisible;
            case "lower" -> c -> Character.isLowerCase(c) || Character.toUpperCase(c) != c;
            case "print" -> CharacterClasses::isPrintable;
            case "punct" -> c -> isVisible(c) && !isAlphanumeric(c);
            case "space" -> CharacterClasses::isSpace;
            case "upper" -> c -> Character.isUpperCase(c) || Character.toLowerCase(c) != c;
            case "word" -> CharacterClasses::isWord;
            case "xdigit" -> c -> c < 0x80 && Character.digit(c, 16) >= 0;
            default -> throw Regex.invalid("invalid character class");
        };
    }

    /** The set that a backslash and this letter stand for, if they stand for one. */
    static @Nullable IntPredicate escaped(int letter) {
        return switch (letter) {
            case 'd' -> named("digit");
            case 's' -> named("space");
            case 'w' -> named("word");
            case 'D' -> named("digit").negate();
            case 'S' -> named("space").negate();
            case 'W' -> named("word").negate();
            default -> null;
        };
    }

    public static boolean isAlphanumeric(int c) {
        return Character.isAlphabetic(c) || Character.isDigit(c);
    }

    static boolean isWord(int c) {
        return c == '_' || (c >= 0 && isAlphanumeric(c));
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    static boolean isSpace(int c) {
        return (c >= '\t' && c <= '\r') || (c >= ' ' && Character.isWhitespace(c));
    }

    private static boolean isPrintable(int c) {
        return Character.isDefined(c) && !Character.isISOControl(c) && c != 0x2028 && c != 0x2029;
    }

    private static boolean isVisible(int c) {
        return isPrintable(c) && !isSpace(c);
    }
}
