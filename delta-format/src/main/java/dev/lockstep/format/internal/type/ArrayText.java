package dev.lockstep.format.internal.type;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Arrays as PostgreSQL reads and prints them, as in <code>{1,NULL,"a b"}</code>. */
public final class ArrayText {
    private static final Pattern BOUNDS = Pattern.compile("\\s*\\[(?:([+-]?\\d{1,10}):)?([+-]?\\d{1,10})]\\s*=");
    private static final String NEEDS_QUOTES = "{},\"\\" + TextForm.SPACE;

    private final String text;
    private int at;

    private ArrayText(String text) {
        this.text = text;
    }

    static String format(Type element, byte[] array) {
        StringJoiner text = new StringJoiner(",", "{", "}");
        for (Object value : ArrayValues.elements(array)) {
            text.add(value == null ? "NULL" : quoted(TextForm.print(element, value)));
        }
        return text.toString();
    }

    private static String quoted(String element) {
        boolean bare = !element.isEmpty()
                && !element.equalsIgnoreCase("NULL")
                && element.chars().allMatch(character -> NEEDS_QUOTES.indexOf(character) < 0);
        return bare ? element : '"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    static byte[] parse(Type element, String text) {
        List<@Nullable Object> values = new ArrayList<>();
        for (String item : new ArrayText(text).items()) {
            values.add(item == null ? null : TextForm.parse(element, item));
        }
        return ArrayValues.of(element, values);
    }

    /** The error for an array that PostgreSQL can hold and Lockstep cannot. */
    public static LockstepException unsupportedShape() {
        return ErrorCode.VALUE_OUT_OF_RANGE.error("an array must have one dimension and start at 1");
    }

    private List<@Nullable String> items() {
        Matcher bounds = BOUNDS.matcher(text);
        boolean bounded = bounds.lookingAt();
        if (bounded ? bounds.group(1) != null && Long.parseLong(bounds.group(1)) != 1 : take('[')) {
            throw unsupportedShape();
        }
        at = bounded ? bounds.end() : 0;
        require(take('{'));
        if (take('{')) {
            throw unsupportedShape();
        }
        List<@Nullable String> items = new ArrayList<>();
        if (!take('}')) {
            do {
                items.add(take('"') ? quotedItem() : bareItem());
            } while (take(','));
            require(take('}'));
        }
        skipSpace();
        require(at == text.length() && (!bounded || Long.parseLong(bounds.group(2)) == items.size()));
        return items;
    }

    private String quotedItem() {
        StringBuilder item = new StringBuilder();
        for (char next = next(); next != '"'; next = next()) {
            item.append(next == '\\' ? next() : next);
        }
        return item.toString();
    }

    private @Nullable String bareItem() {
        StringBuilder item = new StringBuilder();
        int length = 0;
        boolean escaped = false;
        for (char next = next(); next != ',' && next != '}'; next = next()) {
            require(next != '{' && next != '"');
            escaped |= next == '\\';
            item.append(next == '\\' ? next() : next);
            length = TextForm.SPACE.indexOf(next) < 0 ? item.length() : length;
        }
        at--;
        require(length > 0);
        String trimmed = item.substring(0, length);
        return !escaped && trimmed.equalsIgnoreCase("NULL") ? null : trimmed;
    }

    private char next() {
        require(at < text.length());
        return text.charAt(at++);
    }

    private boolean take(char expected) {
        skipSpace();
        boolean found = at < text.length() && text.charAt(at) == expected;
        at += found ? 1 : 0;
        return found;
    }

    private void skipSpace() {
        while (at < text.length() && TextForm.SPACE.indexOf(text.charAt(at)) >= 0) {
            at++;
        }
    }

    private void require(boolean wellFormed) {
        if (!wellFormed) {
            throw Kind.ARRAY.invalidInput(text);
        }
    }
}
