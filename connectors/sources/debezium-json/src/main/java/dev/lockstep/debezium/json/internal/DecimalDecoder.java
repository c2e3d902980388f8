package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.Clues.Clue;
import dev.lockstep.debezium.json.internal.Encoding.Form;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Writes a numeric, rounded to its declared scale, from any form that {@code decimal.handling.mode} gives it. */
final class DecimalDecoder {
    /** More than the digits of any numeric take. Counting those of a longer number would take minutes. */
    private static final int LONGEST_BASE64 = 100_000;

    /** What a BIGINT UNSIGNED is declared as. */
    static final Type UNSIGNED_LONG = Type.numeric(20, 0);

    private final RowWriter row;
    private final Clues clues;
    private final PlainNumber number = new PlainNumber();

    DecimalDecoder(RowWriter row, Clues clues) {
        this.row = row;
        this.clues = clues;
    }

    void decode(JsonValue value, Type type, Encoding encoding) {
        if (value.token().isNumeric()) {
            requireNoWrap(value, type, encoding);
            putText(value.raw(), type);
        } else if (value.isString()) {
            putString(value, type, encoding);
        } else if (value.token() == JsonToken.START_OBJECT) {
            putScaleAndValue(value, type);
        } else {
            throw value.isNo(type);
        }
    }

    /** By default, a BIGINT UNSIGNED comes as a signed long. */
    private void requireNoWrap(JsonValue value, Type type, Encoding encoding) {
        if (value.raw().at(0) == '-'
                && value.token() == JsonToken.VALUE_NUMBER_INT
                && clues.isBinlog()
                && encoding.form() != Form.DECIMAL
                && type.equals(UNSIGNED_LONG)) {
            throw new AmbiguousValue(
                    value + " may be a BIGINT UNSIGNED that has wrapped around; capture with"
                            + " bigint.unsigned.handling.mode=precise, or give a signed column another type than numeric(20,0)");
        }
    }

    private void putString(JsonValue value, Type type, Encoding encoding) {
        Span text = value.string();
        if (encoding.form() == Form.DECIMAL) {
            requireBase64(text, value, type);
            putBase64(text, encoding.scale(), type);
        } else if (encoding.form() != Form.UNSTATED || !isMeantAsBase64(text, value)) {
            putText(text, type);
        } else if (type.precision() == Type.UNLIMITED) {
            throw new AmbiguousValue(value + " is not a number, and as base64 it has no scale; declare the"
                    + " column as numeric(p,s), or capture with schemas.enable=true or decimal.handling.mode=string");
        } else {
            putBase64(text, type.scale(), type);
        }
    }

    /** A string such as "1234" reads both ways. The mode is one setting, so earlier strings can settle it. */
    private boolean isMeantAsBase64(Span text, JsonValue value) {
        boolean base64 = text.length() > 0 && Base64Text.matches(text);
        if (clues.settings().decimals() != ConnectorSettings.Decimals.UNSTATED) {
            return base64 && clues.settings().decimals() == ConnectorSettings.Decimals.PRECISE;
        }
        if (base64 != looksLikeNumber(text)) {
            clues.note(base64 ? Clue.DECIMALS_IN_BASE64 : Clue.DECIMALS_IN_TEXT);
            return base64;
        }
        boolean seenBase64 = clues.has(Clue.DECIMALS_IN_BASE64);
        if (base64 && seenBase64 == clues.has(Clue.DECIMALS_IN_TEXT)) {
            throw new AmbiguousValue(
                    value
                            + " is both a number and base64; say which with --debezium decimal.handling.mode=precise or =string");
        }
        return base64 && seenBase64;
    }

    private static boolean looksLikeNumber(Span text) {
        if (text.at(0) == 'I') {
            return text.toString().equals("Infinity");
        }
        int first = text.at(0) == '-' || text.at(0) == '+' ? 1 : 0;
        for (int i = first; i < text.length(); i++) {
            byte next = text.at(i);
            boolean inExponent = i > first && (next == 'e' || next == 'E' || next == '+' || next == '-');
            if (!text.isDigitAt(i) && next != '.' && !inExponent) {
                return false;
            }
        }
        return text.length() > first && text.isDigitAt(text.length() - 1);
    }

    private void putScaleAndValue(JsonValue value, Type type) {
        JsonObject parts = value.members();
        JsonValue scale = parts.find("scale");
        JsonValue unscaled = parts.find("value");
        if (scale == null
                || scale.token() != JsonToken.VALUE_NUMBER_INT
                || !number.read(scale.raw())
                || number.unscaled() != (int) number.unscaled()
                || unscaled == null
                || !unscaled.isString()) {
            throw value.isNo(type);
        }
        Span text = unscaled.string();
        requireBase64(text, value, type);
        putBase64(text, (int) number.unscaled(), type);
    }

    private static void requireBase64(Span text, JsonValue value, Type type) {
        if (text.length() == 0 || !Base64Text.matches(text)) {
            throw value.isNo(type);
        }
    }

    private void putText(Span text, Type type) {
        if (number.read(text)) {
            put(number.unscaled(), number.scale(), type);
            return;
        }
        String spelled = text.toString();
        Object exact = switch (spelled) {
            case "POSITIVE_INFINITY" -> Double.POSITIVE_INFINITY;
            case "NEGATIVE_INFINITY" -> Double.NEGATIVE_INFINITY;
            default -> TextForm.parse(Kind.NUMERIC, spelled);
        };
        row.putValue(type.fit(exact));
    }

    private void putBase64(Span text, int scale, Type type) {
        if (text.length() <= Base64Text.SHORT_LENGTH) {
            put(Base64Text.decodeInteger(text), scale, type);
        } else if (text.length() > LONGEST_BASE64) {
            throw Kind.NUMERIC.outOfRange();
        } else {
            putWide(new BigDecimal(new BigInteger(Base64Text.decode(text)), scale), type);
        }
    }

    /** Takes a value of at most 18 digits. */
    private void put(long unscaled, int scale, Type type) {
        boolean limited = type.precision() != Type.UNLIMITED;
        int target = limited ? type.scale() : scale;
        if (isShortScale(scale) && isShortScale(target)) {
            long magnitude = rescale(Math.abs(unscaled), target - scale);
            int digits = limited ? Math.min(type.precision(), Numerics.LONG_DIGITS) : Numerics.LONG_DIGITS;
            if (magnitude < Numerics.powerOfTen(digits)) {
                row.putDecimal(unscaled < 0 ? -magnitude : magnitude, target);
                return;
            }
        }
        putWide(BigDecimal.valueOf(unscaled, scale), type);
    }

    private static boolean isShortScale(int scale) {
        return scale >= 0 && scale <= Numerics.LONG_DIGITS;
    }

    /** Rounds halves up. Gives the largest long for a result of more than 18 digits. */
    private static long rescale(long magnitude, int moreDigits) {
        if (moreDigits < 0) {
            long unit = Numerics.powerOfTen(-moreDigits);
            return (magnitude + unit / 2) / unit;
        }
        return magnitude < Numerics.powerOfTen(Numerics.LONG_DIGITS - moreDigits)
                ? magnitude * Numerics.powerOfTen(moreDigits)
                : Long.MAX_VALUE;
    }

    private void putWide(BigDecimal exact, Type type) {
        row.putValue(type.fit(Numerics.checked(exact)));
    }
}
