package dev.lockstep.debezium.json.internal.value;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.JsonFields;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.debezium.json.internal.value.DecodingContext.Observation;
import dev.lockstep.debezium.json.internal.value.FieldEncoding.Form;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Writes a numeric, rounded to its declared scale, from any form that {@code decimal.handling.mode} gives it. */
public final class DecimalDecoder {
    /** No numeric needs this many bytes. Counting the digits of a longer number would take minutes. */
    private static final int MAX_UNSCALED_BYTES = 75_000;

    /** A number of so many bytes has at most 18 digits. */
    private static final int SHORT_UNSCALED_BYTES = 7;

    /** The type as which a flow declares MySQL's BIGINT UNSIGNED. */
    public static final Type UNSIGNED_LONG = Type.numeric(20, 0);

    private final RowWriter row;
    private final DecodingContext decoding;
    private final JsonValue quotedNumber = new JsonValue();

    DecimalDecoder(RowWriter row, DecodingContext decoding) {
        this.row = row;
        this.decoding = decoding;
    }

    void decode(JsonValue value, Type type, FieldEncoding encoding) {
        if (value.token().isNumeric()) {
            requireNoWrap(value, type, encoding);
            putNumber(value, type);
        } else if (value.isString()) {
            putString(value, type, encoding);
        } else if (value.token() == JsonToken.START_OBJECT) {
            putScaleAndValue(value, type);
        } else {
            throw value.notOfType(type);
        }
    }

    /** By default, a BIGINT UNSIGNED comes as a signed long. */
    private void requireNoWrap(JsonValue value, Type type, FieldEncoding encoding) {
        if (value.raw().at(0) == '-'
                && value.token() == JsonToken.VALUE_NUMBER_INT
                && decoding.isBinlog()
                && encoding.form() != Form.DECIMAL
                && type.equals(UNSIGNED_LONG)) {
            throw new AmbiguousValueException(
                    value + " may be a BIGINT UNSIGNED that has wrapped around; capture with"
                            + " bigint.unsigned.handling.mode=precise, or give a signed column another type than numeric(20,0)");
        }
    }

    private void putNumber(JsonValue value, Type type) {
        if (value.scale() == JsonValue.NOT_PLAIN) {
            putText(value.raw().toString(), type);
        } else {
            put(value.unscaled(), value.scale(), type);
        }
    }

    private void putString(JsonValue value, Type type, FieldEncoding encoding) {
        if (encoding.form() == Form.DECIMAL) {
            putUnscaled(requireBase64(value.string(), value, type), encoding.scale(), type);
            return;
        }
        byte[] unscaled = encoding.form() == Form.UNSTATED ? decodeIfMeantAsBase64(value) : null;
        if (unscaled != null && type.precision() == Type.UNLIMITED) {
            throw new AmbiguousValueException(value + " is not a number, and as base64 it has no scale; declare the"
                    + " column as numeric(p,s), or capture with schemas.enable=true or decimal.handling.mode=string");
        } else if (unscaled != null) {
            putUnscaled(unscaled, type.scale(), type);
        } else if (quotedNumber.readNumberIn(value)) {
            put(quotedNumber.unscaled(), quotedNumber.scale(), type);
        } else {
            putText(value.string().toString(), type);
        }
    }

    /**
     * Gives null for a string that is meant as text. One such as "1234" is valid both ways, but one setting covers all
     * columns, so earlier strings can settle it.
     */
    private byte @Nullable [] decodeIfMeantAsBase64(JsonValue value) {
        ByteSpan text = value.string();
        ConnectorSettings.Decimals stated = decoding.settings().decimals();
        if (stated != ConnectorSettings.Decimals.UNSTATED) {
            return stated == ConnectorSettings.Decimals.PRECISE ? decodeBase64(text) : null;
        }
        // The decoder refuses by an exception, which is too slow for every "1.25".
        byte[] decoded = text.contains('.') || text.at(0) == '-' ? null : decodeBase64(text);
        boolean isBase64 = decoded != null;
        if (isBase64 != looksLikeNumber(text)) {
            decoding.note(isBase64 ? Observation.DECIMALS_IN_BASE64 : Observation.DECIMALS_IN_TEXT);
            return decoded;
        }
        boolean seenBase64 = decoding.has(Observation.DECIMALS_IN_BASE64);
        if (isBase64 && seenBase64 == decoding.has(Observation.DECIMALS_IN_TEXT)) {
            throw new AmbiguousValueException(
                    value
                            + " is both a number and base64; say which with --debezium decimal.handling.mode=precise or =string");
        }
        return seenBase64 ? decoded : null;
    }

    private static byte @Nullable [] decodeBase64(ByteSpan text) {
        return text.length() == 0 ? null : text.decodeWith(Base64.getDecoder());
    }

    private static boolean looksLikeNumber(ByteSpan text) {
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
        JsonFields parts = value.members();
        JsonValue scale = parts.find("scale");
        JsonValue unscaled = parts.find("value");
        if (scale == null
                || scale.scale() != 0
                || scale.unscaled() != (int) scale.unscaled()
                || unscaled == null
                || !unscaled.isString()) {
            throw value.notOfType(type);
        }
        putUnscaled(requireBase64(unscaled.string(), value, type), (int) scale.unscaled(), type);
    }

    private static byte[] requireBase64(ByteSpan text, JsonValue value, Type type) {
        byte[] decoded = decodeBase64(text);
        if (decoded == null) {
            throw value.notOfType(type);
        }
        return decoded;
    }

    private void putText(String spelled, Type type) {
        Object exact = switch (spelled) {
            case "POSITIVE_INFINITY" -> Double.POSITIVE_INFINITY;
            case "NEGATIVE_INFINITY" -> Double.NEGATIVE_INFINITY;
            default -> TextForm.parse(Kind.NUMERIC, spelled);
        };
        row.putValue(type.fit(exact));
    }

    /** Kafka Connect writes the unscaled value as a big-endian integer in two's complement. */
    private void putUnscaled(byte[] unscaled, int scale, Type type) {
        if (unscaled.length > MAX_UNSCALED_BYTES) {
            throw Kind.NUMERIC.outOfRange();
        } else if (unscaled.length <= SHORT_UNSCALED_BYTES) {
            long value = unscaled[0];
            for (int i = 1; i < unscaled.length; i++) {
                value = value << Byte.SIZE | Byte.toUnsignedInt(unscaled[i]);
            }
            put(value, scale, type);
        } else {
            putWide(new BigDecimal(new BigInteger(unscaled), scale), type);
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
