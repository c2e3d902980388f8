package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/** Converts values from and to the text that PostgreSQL reads and prints for their type. */
public final class TextForm {
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d+");
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
    private static final Pattern OCTAL_BYTE = Pattern.compile("[0-3][0-7][0-7]");
    private static final Pattern HEX_BYTES = Pattern.compile("(?:\\p{XDigit}{2}|[ \\t\\n\\r])*+");
    static final String SPACE = " \t\n\r\f\013";
    private static final HexFormat HEX = HexFormat.of();

    private TextForm() {}

    /**
     * Reads a value, or fails with VALUE_INVALID or VALUE_OUT_OF_RANGE. Dates and times must be in ISO order. Modifiers
     * are not applied, but an interval's fields tell what its numbers mean.
     */
    public static Object parse(Type type, String text) {
        if (type.kind() == Kind.ENUM) {
            long index = type.labels().indexOf(text);
            if (index < 0) {
                throw ErrorCode.VALUE_INVALID.error("invalid input value for enum " + type + ": \"" + text + "\"");
            }
            return index;
        } else if (type.kind() == Kind.INTERVAL) {
            return IntervalParser.parse(text, type.intervalFields()).bytes();
        }
        return type.kind() == Kind.ARRAY ? ArrayText.parse(type.element(), text) : parse(type.kind(), text);
    }

    /** The same for a kind that {@linkplain Kind#isWholeType is a whole type}. */
    public static Object parse(Kind kind, String text) {
        return switch (kind) {
            case BOOLEAN -> parseBoolean(trim(text)) ? 1L : 0L;
            case SMALLINT, INTEGER, BIGINT -> parseInteger(kind, trim(text));
            case NUMERIC, REAL, DOUBLE -> parseNumber(kind, trim(text));
            case DATE, TIMESTAMP, TIMESTAMPTZ -> Temporals.parse(kind, trim(text));
            case TEXT, CHAR, OTHER -> text.getBytes(UTF_8);
            case TIME -> Temporals.parseTime(trim(text));
            case INTERVAL -> IntervalParser.parse(text, IntervalFields.ALL).bytes();
            case JSON -> JsonText.toJson(text);
            case JSONB -> JsonText.toJsonb(text);
            case ENUM, ARRAY -> throw new IllegalArgumentException("the text of an " + kind + " depends on its type");
            case UUID -> parseUuid(text);
            case BYTEA -> text.startsWith("\\x") ? parseHex(text) : parseEscaped(text);
        };
    }

    /** The value as a cast to text gives it, except that a {@code char(n)} keeps its blanks. */
    public static String format(Type type, Object value) {
        if (type.kind() == Kind.ENUM) {
            return type.labels().get(((Long) value).intValue());
        }
        return type.kind() == Kind.ARRAY
                ? ArrayText.format(type.element(), (byte[]) value)
                : format(type.kind(), value);
    }

    /** The value as PostgreSQL sends it to a client, or prints it within an array: a boolean is {@code t} or {@code f}. */
    public static String print(Type type, Object value) {
        String text = format(type, value);
        return type.kind() == Kind.BOOLEAN ? text.substring(0, 1) : text;
    }

    /** As {@link #format(Type, Object)}, for a kind that {@linkplain Kind#isWholeType is a whole type}. */
    public static String format(Kind kind, Object value) {
        return switch (kind) {
            case BOOLEAN -> Boolean.toString((Long) value != 0);
            case SMALLINT, INTEGER, BIGINT -> value.toString();
            case NUMERIC -> value instanceof BigDecimal exact ? exact.toPlainString() : value.toString();
            case REAL, DOUBLE -> Floats.format(kind, (Double) value);
            case DATE, TIMESTAMP, TIMESTAMPTZ -> Temporals.format(kind, (Long) value);
            case TEXT, CHAR, JSON, JSONB, OTHER -> new String((byte[]) value, UTF_8);
            case TIME -> Temporals.formatTime((Long) value);
            case INTERVAL -> Interval.of((byte[]) value).toString();
            case ENUM, ARRAY -> throw new IllegalArgumentException("the text of an " + kind + " depends on its type");
            case UUID -> Uuids.format((byte[]) value);
            case BYTEA -> "\\x" + HEX.formatHex((byte[]) value);
        };
    }

    /** Unlike {@link String#trim}, leaves control characters that are not white space. */
    private static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && SPACE.indexOf(text.charAt(start)) >= 0) {
            start++;
        }
        while (end > start && SPACE.indexOf(text.charAt(end - 1)) >= 0) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean parseBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1" -> true;
            case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0" -> false;
            default -> throw Kind.BOOLEAN.invalidInput(text);
        };
    }

    private static long parseInteger(Kind kind, String text) {
        if (!INTEGER.matcher(text).matches()) {
            throw kind.invalidInput(text);
        }
        try {
            return kind.checkRange(Long.parseLong(text));
        } catch (NumberFormatException e) {
            throw kind.outOfRange();
        }
    }

    private static Number parseNumber(Kind kind, String text) {
        if (!DECIMAL.matcher(text).matches()) {
            Double special = Floats.parseSpecial(kind, text);
            if (special == null) {
                throw kind.invalidInput(text);
            }
            return special;
        }
        if (kind != Kind.NUMERIC) {
            return Floats.nearest(kind, text);
        }
        return parseDecimal(text);
    }

    static BigDecimal parseDecimal(String wellFormed) {
        try {
            return Numerics.checked(new BigDecimal(wellFormed));
        } catch (NumberFormatException e) {
            throw Kind.NUMERIC.outOfRange();
        }
    }

    private static byte[] parseUuid(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return Uuids.parse(bytes, 0, bytes.length);
    }

    private static byte[] parseHex(String text) {
        String digits = text.substring(2);
        if (!HEX_BYTES.matcher(digits).matches()) {
            throw Kind.BYTEA.invalidInput(text);
        }
        return HEX.parseHex(digits.replaceAll("\\s", ""));
    }

    private static byte[] parseEscaped(String text) {
        byte[] escaped = text.getBytes(UTF_8);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int at = 0;
        while (at < escaped.length) {
            byte next = escaped[at++];
            String escape = next == '\\' ? new String(escaped, at, Math.min(3, escaped.length - at), UTF_8) : null;
            if (escape == null) {
                bytes.write(next);
            } else if (escape.startsWith("\\")) {
                bytes.write(escaped[at++]);
            } else if (OCTAL_BYTE.matcher(escape).matches()) {
                bytes.write(Integer.parseInt(escape, 8));
                at += 3;
            } else {
                throw Kind.BYTEA.invalidInput(text);
            }
        }
        return bytes.toByteArray();
    }
}
