package dev.lockstep.expressions.internal.regex;

import dev.lockstep.expressions.internal.collation.Letters;
import java.util.Locale;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The named sets of characters in one locale. */
record CharacterClasses(Letters letters) {
    IntPredicate named(String name) {
        return switch (name) {
            case "ascii" -> c -> c < 0x80;
            case "blank" -> c -> c == ' ' || c == '\t';
            case "cntrl" -> Character::isISOControl;
            case "word" -> this::isWord;
            case "xdigit" -> c -> c < 0x80 && Character.digit(c, 16) >= 0;
            case "alnum", "alpha", "digit", "graph", "lower", "print", "punct", "space", "upper" -> {
                Letters.CharacterClass kind = Letters.CharacterClass.valueOf(name.toUpperCase(Locale.ROOT));
                yield c -> letters.is(kind, c);
            }
            default -> throw Regex.invalid("invalid character class");
        };
    }

    /** The set that a backslash and this letter stand for, if they stand for one. */
    @Nullable
    IntPredicate escaped(int letter) {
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

    boolean isWord(int c) {
        return c == '_' || (c >= 0 && letters.is(Letters.CharacterClass.ALNUM, c));
    }

    boolean isSpace(int c) {
        return c >= 0 && letters.is(Letters.CharacterClass.SPACE, c);
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }
}
