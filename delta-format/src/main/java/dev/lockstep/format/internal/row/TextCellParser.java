package dev.lockstep.format.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.IsoDateTime;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.format.internal.type.Uuids;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * Turns the UTF-8 text of a value into a cell of one type. It reads the forms that PostgreSQL usually prints straight from
 * the bytes, and leaves all others to {@link TextForm}. Both ways give the same cell.
 */
public final class TextCellParser {
    /** So many digits cannot overflow an unsigned long. */
    private static final int MAX_DIGITS = 19;

    /** The greatest power of ten that a real holds exactly. */
    private static final int MAX_REAL_SCALE = 10;

    private static final long MAX_EXACT_REAL = 1L << 24;
    private static final long MAX_EXACT_DOUBLE = 1L << 53;
    private static final int TO_SECONDS = "yyyy-mm-dd hh:mm:ss".length();
    private static final byte[] UTC = "+00".getBytes(UTF_8);

    private final Type type;
    private final Kind kind;
    private final byte[][] labels;

    /** The type's modifiers are not applied. */
    public TextCellParser(Type type) {
        this.type = type;
        kind = type.kind();
        labels = type.labels().stream().map(label -> label.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    /** Adds the cell to a row, or adds nothing and fails as {@link TextForm#parse(Type, String)} does. */
    public void parse(byte[] text, int from, int to, RowWriter row) {
        if (!parseUsualForm(text, from, to, row)) {
            row.putValue(TextForm.parse(type, new String(text, from, to - from, UTF_8)));
        }
    }

    /** Gives false, and writes nothing, for any other form. */
    boolean parseUsualForm(byte[] text, int from, int to, RowWriter row) {
        return switch (kind) {
            case BOOLEAN -> parseBoolean(text, from, to, row);
            case SMALLINT, INTEGER, BIGINT, NUMERIC, REAL, DOUBLE -> parseNumber(text, from, to, row);
            case TEXT, CHAR, OTHER -> copyText(text, from, to, row);
            case DATE -> putMatch(day(text, from, to), row);
            case TIMESTAMP -> putMatch(IsoDateTime.timestamp(text, from, to), row);
            case TIMESTAMPTZ -> putMatch(timestampInUtc(text, from, to), row);
            case TIME -> putMatch(IsoDateTime.timeOfDay(text, from, to), row);
            case UUID -> {
                row.putBytes(Uuids.parse(text, from, to));
                yield true;
            }
            case BYTEA -> parseHex(text, from, to, row);
            case ENUM -> parseLabel(text, from, to, row);
            case INTERVAL, JSON, JSONB, ARRAY -> false;
        };
    }

    private static boolean parseBoolean(byte[] text, int from, int to, RowWriter row) {
        if (to - from != 1 || (text[from] != 't' && text[from] != 'f')) {
            return false;
        }
        row.putLong(text[from] == 't' ? 1 : 0);
        return true;
    }

    /** Reads {@code [-]digits[.digits]}. */
    private boolean parseNumber(byte[] text, int from, int to, RowWriter row) {
        boolean isNegative = from < to && text[from] == '-';
        int first = isNegative ? from + 1 : from;
        int point = to;
        long magnitude = 0;
        for (int at = first; at < to; at++) {
            int digit = text[at] - '0';
            if (digit >= 0 && digit <= 9) {
                magnitude = magnitude * 10 + digit;
            } else if (text[at] == '.' && point == to && at + 1 < to) {
                point = at;
            } else {
                return false;
            }
        }
        int scale = point == to ? 0 : to - point - 1;
        boolean isExact = point > first && point - first + scale <= MAX_DIGITS && magnitude >= 0;
        return isExact && putNumber(isNegative, magnitude, scale, row);
    }

    /** The quotient of two exact floats is rounded once, so it is the float nearest to the text. */
    private boolean putNumber(boolean isNegative, long magnitude, int scale, RowWriter row) {
        long unscaled = isNegative ? -magnitude : magnitude;
        if (kind.isInteger() && scale == 0) {
            row.putLong(kind.checkRange(unscaled));
        } else if (kind == Kind.NUMERIC) {
            row.putDecimal(unscaled, scale);
        } else if (kind == Kind.DOUBLE && magnitude <= MAX_EXACT_DOUBLE) {
            double value = (double) magnitude / (double) Numerics.powerOfTen(scale);
            row.putDouble(isNegative ? -value : value);
        } else if (kind == Kind.REAL && magnitude <= MAX_EXACT_REAL && scale <= MAX_REAL_SCALE) {
            float value = (float) magnitude / (float) Numerics.powerOfTen(scale);
            row.putDouble(isNegative ? -value : value);
        } else {
            return false;
        }
        return true;
    }

    private static boolean copyText(byte[] text, int from, int to, RowWriter row) {
        if (!Utf8.isWellFormed(text, from, to)) {
            return false;
        }
        row.putBytes(text, from, to - from);
        return true;
    }

    private static long day(byte[] text, int from, int to) {
        long micros = IsoDateTime.timestamp(text, from, to);
        return micros == IsoDateTime.NO_MATCH ? micros : Temporals.dateOf(micros);
    }

    private static long timestampInUtc(byte[] text, int from, int to) {
        int zone = to - UTC.length;
        return zone - from >= TO_SECONDS && Arrays.equals(text, zone, to, UTC, 0, UTC.length)
                ? IsoDateTime.timestamp(text, from, zone)
                : IsoDateTime.NO_MATCH;
    }

    private static boolean putMatch(long value, RowWriter row) {
        if (value == IsoDateTime.NO_MATCH) {
            return false;
        }
        row.putLong(value);
        return true;
    }

    private static boolean parseHex(byte[] text, int from, int to, RowWriter row) {
        if (to - from < 2 || (to - from) % 2 != 0 || text[from] != '\\' || text[from + 1] != 'x') {
            return false;
        }
        byte[] value = new byte[(to - from) / 2 - 1];
        for (int i = 0, at = from + 2; at < to; i++, at += 2) {
            if (!HexFormat.isHexDigit(text[at]) || !HexFormat.isHexDigit(text[at + 1])) {
                return false;
            }
            value[i] = (byte) (HexFormat.fromHexDigit(text[at]) << 4 | HexFormat.fromHexDigit(text[at + 1]));
        }
        row.putBytes(value);
        return true;
    }

    private boolean parseLabel(byte[] text, int from, int to, RowWriter row) {
        for (int i = 0; i < labels.length; i++) {
            if (Arrays.equals(text, from, to, labels[i], 0, labels[i].length)) {
                row.putLong(i);
                return true;
            }
        }
        return false;
    }
}
