package dev.lockstep.expressions.internal.text;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Operations on text by character, where PostgreSQL counts code points from 1 and Java counts chars from 0. */
public final class Texts {
    /** PostgreSQL stops at a gigabyte, but it builds one value at a time, and a batch holds many. */
    private static final int MAX_LENGTH = 1 << 24;

    private Texts() {}

    public static int checkLength(long length) {
        if (length > MAX_LENGTH) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("requested length too large: the limit is " + MAX_LENGTH);
        }
        return (int) length;
    }

    public static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    /** The characters between two indexes from 0, which may lie outside the text. */
    public static String slice(String text, long from, long to) {
        int length = length(text);
        int start = clamp(from, 0, length);
        int offset = text.offsetByCodePoints(0, start);
        return text.substring(offset, text.offsetByCodePoints(offset, clamp(to, start, length) - start));
    }

    public static int clamp(long value, int low, int high) {
        return (int) Math.max(low, Math.min(value, high));
    }

    public static String substring(String text, long first, long count) {
        if (count < 0) {
            throw ErrorCode.VALUE_INVALID.error("negative substring length not allowed");
        }
        return slice(text, first - 1, first - 1 + count);
    }

    /** A negative count says how many characters to leave out. */
    public static String left(String text, long count) {
        return slice(text, 0, count < 0 ? length(text) + count : count);
    }

    public static String right(String text, int count) {
        return slice(text, count < 0 ? -count : length(text) - count, Long.MAX_VALUE);
    }

    public static String overlay(String text, String placed, long first, long count) {
        // As in PostgreSQL, a start below 1 is refused before the end is checked for overflow.
        String head = substring(text, 1, first - 1);
        long after = Kind.INTEGER.checkRange(first + count);
        return head + placed + slice(text, after - 1, Long.MAX_VALUE);
    }

    public static int position(String text, String sought) {
        int index = text.indexOf(sought);
        return index < 0 ? 0 : text.codePointCount(0, index) + 1;
    }

    public static String trimStart(String text, String unwanted) {
        int start = 0;
        while (start < text.length() && unwanted.indexOf(text.codePointAt(start)) >= 0) {
            start = text.offsetByCodePoints(start, 1);
        }
        return text.substring(start);
    }

    public static String trimEnd(String text, String unwanted) {
        int end = text.length();
        while (end > 0 && unwanted.indexOf(text.codePointBefore(end)) >= 0) {
            end = text.offsetByCodePoints(end, -1);
        }
        return text.substring(0, end);
    }

    public static String trim(String text, String unwanted) {
        return trimEnd(trimStart(text, unwanted), unwanted);
    }

    public static String padStart(String text, int width, String fill) {
        return padding(text, width, fill) + slice(text, 0, width);
    }

    public static String padEnd(String text, int width, String fill) {
        return slice(text, 0, width) + padding(text, width, fill);
    }

    private static String padding(String text, int width, String fill) {
        if (fill.isEmpty() || width <= length(text)) {
            return "";
        }
        int missing = checkLength(width) - length(text);
        return slice(fill.repeat(missing / length(fill) + 1), 0, missing);
    }

    public static String repeat(String text, int times) {
        checkLength((long) text.length() * Math.max(times, 0));
        return text.repeat(Math.max(times, 0));
    }

    public static String replace(String text, String sought, String replacement) {
        List<String> pieces = split(text, sought);
        if (replacement.length() > sought.length()) {
            checkLength((pieces.size() - 1L) * replacement.length());
        }
        return String.join(replacement, pieces);
    }

    /** The pieces between delimiters. An empty delimiter is found nowhere. */
    public static List<String> split(String text, String delimiter) {
        List<String> pieces = new ArrayList<>();
        int from = 0;
        for (int to;
                !delimiter.isEmpty() && (to = text.indexOf(delimiter, from)) >= 0;
                from = to + delimiter.length()) {
            pieces.add(text.substring(from, to));
        }
        pieces.add(text.substring(from));
        return pieces;
    }

    public static String splitPart(String text, String delimiter, int field) {
        if (field == 0) {
            throw ErrorCode.VALUE_INVALID.error("field position must not be zero");
        }
        List<String> pieces = split(text, delimiter);
        int index = field > 0 ? field - 1 : pieces.size() + field;
        return index >= 0 && index < pieces.size() ? pieces.get(index) : "";
    }

    public static String translate(String text, String from, String to) {
        int[] replacements = to.codePoints().toArray();
        return map(text, character -> {
            int place = position(from, Character.toString(character));
            return place == 0 ? character : place <= replacements.length ? replacements[place - 1] : -1;
        });
    }

    /** Changes each character, and drops those that become negative. */
    private static String map(String text, IntUnaryOperator change) {
        StringBuilder result = new StringBuilder(text.length());
        for (int at = 0; at < text.length(); at += Character.charCount(text.codePointAt(at))) {
            int character = change.applyAsInt(text.codePointAt(at));
            if (character >= 0) {
                result.appendCodePoint(character);
            }
        }
        return result.toString();
    }

    public static String character(int codePoint) {
        if (codePoint <= 0
                || codePoint > Character.MAX_CODE_POINT
                || Character.getType(codePoint) == Character.SURROGATE) {
            throw ErrorCode.VALUE_INVALID.error("there is no character " + codePoint + " in text");
        }
        return Character.toString(codePoint);
    }
}
