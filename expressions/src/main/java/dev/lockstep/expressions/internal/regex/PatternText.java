package dev.lockstep.expressions.internal.regex;

import dev.lockstep.expressions.internal.collation.Letters;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A cursor on a pattern, which reads single characters and sets of them under the pattern's options. */
final class PatternText {
    final CharacterClasses classes;
    private final String pattern;
    private int at;

    boolean ignoresCase;
    /** Whether a dot and a negated set leave out the newline. */
    boolean stopsAtNewline;

    boolean anchorsAtNewline;
    boolean expanded;
    boolean literal;

    PatternText(String pattern, String options, Letters letters) {
        this.classes = new CharacterClasses(letters);
        this.pattern = pattern;
        options.codePoints().forEach(this::option);
        if (literal && (expanded || stopsAtNewline || anchorsAtNewline)) {
            throw Regex.invalid("the option q goes with no other but i");
        }
        literal = literal || take("***=");
        if (!literal) {
            take("***:");
            if (pattern.startsWith("(?", at)
                    && at + 2 < pattern.length()
                    && Character.isLetter(pattern.charAt(at + 2))) {
                take("(?");
                until(")").codePoints().forEach(this::option);
            }
        }
    }

    private void option(int letter) {
        switch (letter) {
            case 'i', 'c' -> ignoresCase = letter == 'i';
            case 'x', 't' -> expanded = letter == 'x';
            case 'q' -> literal = true;
            case 'm', 'n', 'p', 's', 'w' -> {
                stopsAtNewline = letter != 's' && letter != 'w';
                anchorsAtNewline = letter != 's' && letter != 'p';
            }
            case 'b', 'e' -> throw Regex.unsupported("the option " + Character.toString(letter));
            default -> throw Regex.invalid("there is no option " + Character.toString(letter));
        }
    }

    /** The next character, or -1. */
    int peek() {
        return at < pattern.length() ? pattern.codePointAt(at) : -1;
    }

    int next() {
        int character = peek();
        if (character < 0) {
            throw Regex.invalid("it ends too soon");
        }
        at += Character.charCount(character);
        return character;
    }

    boolean take(String expected) {
        boolean found = pattern.startsWith(expected, at);
        at += found ? expected.length() : 0;
        return found;
    }

    boolean atBound() {
        return peek() == '{' && at + 1 < pattern.length() && CharacterClasses.isDigit(pattern.charAt(at + 1));
    }

    String until(String closing) {
        int from = at;
        while (!take(closing)) {
            next();
        }
        return pattern.substring(from, at - closing.length());
    }

    void skipComments() {
        while (true) {
            if (expanded && classes.isSpace(peek())) {
                next();
            } else if (take("(?#") || (expanded && take("#"))) {
                int closing = pattern.indexOf(pattern.startsWith("(?#", at - 3) ? ')' : '\n', at);
                at = closing < 0 ? pattern.length() : closing + 1;
            } else {
                return;
            }
        }
    }

    /** A number of so many digits. */
    int number(int radix, int fewest, int most) {
        long value = 0;
        int digits = 0;
        for (; digits < most && peek() < 0x80 && Character.digit(peek(), radix) >= 0; digits++) {
            value = Math.min(value * radix + Character.digit(next(), radix), Integer.MAX_VALUE);
        }
        if (digits < fewest || value == Integer.MAX_VALUE) {
            throw Regex.invalid("invalid number");
        }
        return (int) value;
    }

    /** The character that a backslash, already read, stands for. */
    int escapedCharacter() {
        int letter = next();
        int control = "abBefnrtv".indexOf(letter);
        if (control >= 0) {
            return "\007\b\\\033\f\n\r\t\013".charAt(control);
        } else if (letter >= '1' && letter <= '9') {
            throw Regex.unsupported("a back reference");
        }
        return switch (letter) {
            case '0' -> number(8, 0, 2);
            case 'c' -> next() & 0x1F;
            case 'u' -> number(16, 4, 4);
            case 'U' -> number(16, 8, 8);
            case 'x' -> number(16, 1, 255);
            default -> {
                if (letter < 0x80 && Character.isLetter(letter)) {
                    throw Regex.invalid("invalid escape \\" + Character.toString(letter));
                }
                yield letter;
            }
        };
    }

    @Nullable
    IntPredicate escapedClass() {
        IntPredicate set = classes.escaped(peek());
        at += set == null ? 0 : 1;
        return set;
    }

    IntPredicate only(int character) {
        int lower = ignoresCase ? classes.letters().lower(character) : character;
        int upper = ignoresCase ? classes.letters().upper(character) : character;
        return c -> c == lower || c == upper;
    }

    /** The set in brackets, of which the first is already read. */
    IntPredicate brackets() {
        boolean negated = take("^");
        List<IntPredicate> members = new ArrayList<>();
        do {
            members.add(member());
            if (atRange()) {
                throw Regex.invalid("invalid character range");
            }
        } while (!take("]"));
        if (negated && stopsAtNewline) {
            members.add(only('\n'));
        }
        return c -> {
            for (IntPredicate member : members) {
                if (member.test(c)) {
                    return !negated;
                }
            }
            return negated;
        };
    }

    private IntPredicate member() {
        if (take("[:")) {
            String name = until(":]");
            return classes.named(ignoresCase && (name.equals("lower") || name.equals("upper")) ? "alpha" : name);
        }
        boolean escaped = take("\\");
        IntPredicate set = escaped ? escapedClass() : null;
        if (set != null) {
            return set;
        }
        int low = endpoint(escaped);
        if (!atRange()) {
            return only(low);
        }
        next();
        int high = endpoint(take("\\"));
        if (high < low) {
            throw Regex.invalid("invalid character range");
        }
        IntPredicate range = c -> c >= low && c <= high;
        return ignoresCase ? range.or(c -> isCaseOf(range, c)) : range;
    }

    private boolean isCaseOf(IntPredicate range, int c) {
        int lower = classes.letters().lower(c);
        int upper = classes.letters().upper(c);
        return (range.test(lower) && classes.letters().upper(lower) == c)
                || (range.test(upper) && classes.letters().lower(upper) == c);
    }

    private boolean atRange() {
        return peek() == '-' && !pattern.startsWith("-]", at);
    }

    private int endpoint(boolean escaped) {
        if (!escaped && (take("[.") || take("[=") || take("[:"))) {
            throw Regex.unsupported("a collating element, or a class in a range,");
        }
        return escaped ? escapedCharacter() : next();
    }
}
