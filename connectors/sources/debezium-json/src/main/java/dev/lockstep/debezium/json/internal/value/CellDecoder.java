package dev.lockstep.debezium.json.internal.value;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.event.DebeziumRelease;
import dev.lockstep.debezium.json.internal.event.SourceBlock;
import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Floats;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.format.internal.type.Uuids;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;

/** Writes a JSON value that is not null as a cell of its declared type, or refuses it. */
final class CellDecoder {
    private static final long EXACT_IN_DOUBLE = 1L << 53;
    private static final long EXACT_IN_FLOAT = 1L << 24;
    private static final int FLOAT_POWERS_OF_TEN = 10;

    private static final Set<Kind> MAY_BE_UNDECODABLE = EnumSet.of(Kind.TIME, Kind.INTERVAL, Kind.ENUM, Kind.ARRAY);

    private static final String SHIFTED = ", which this release of Debezium has moved to the Julian calendar";

    private final RowWriter row;
    private final DecodingContext decoding;
    private final boolean isForElements;
    private final DecimalDecoder decimals;

    CellDecoder(RowWriter row, DecodingContext decoding) {
        this(row, decoding, false);
    }

    static CellDecoder ofElements(RowWriter elements, DecodingContext decoding) {
        return new CellDecoder(elements, decoding, true);
    }

    private CellDecoder(RowWriter row, DecodingContext decoding, boolean isForElements) {
        this.isForElements = isForElements;
        this.row = row;
        this.decoding = decoding;
        this.decimals = new DecimalDecoder(row, decoding);
    }

    /**
     * Decodes a value. A time, interval, enum or array can be valid at the source and still unreadable here, because Debezium
     * has garbled it or the flow's declaration is too narrow. Its cell is then undecodable, which stops only the views that
     * read it.
     */
    void decode(JsonValue value, Type type, FieldEncoding encoding) {
        try {
            decodeOrRefuse(value, type, encoding);
        } catch (LockstepException e) {
            if (!MAY_BE_UNDECODABLE.contains(type.kind())) {
                throw e;
            }
            row.putUndecodable(value.raw().toString());
        }
    }

    void decodeOrRefuse(JsonValue value, Type type, FieldEncoding encoding) {
        if (!encoding.suits(type.kind())) {
            throw ErrorCode.VALUE_INVALID.error("the event's schema says " + encoding.name() + ", which is no " + type);
        }
        switch (type.kind()) {
            case BOOLEAN -> row.putLong(truth(value, type));
            case SMALLINT, INTEGER, BIGINT -> row.putLong(type.kind().checkRange(integer(value, type)));
            case NUMERIC -> decimals.decode(value, type, encoding);
            case REAL, DOUBLE -> row.putDouble(floating(value, type));
            case TEXT -> text(value, type).writeTo(row);
            case DATE -> row.putLong(pointInTime(value, type, encoding));
            case TIMESTAMP, TIMESTAMPTZ -> timestamp(value, pointInTime(value, type, encoding));
            case UUID -> row.putBytes(uuid(string(value, type)));
            case BYTEA -> row.putBytes(bytes(value, type, encoding));
            case TIME ->
                row.putValue(
                        value.token() == JsonToken.VALUE_NUMBER_INT
                                ? type.fit(EpochTime.timeOfDay(integer(value, type), type, encoding, decoding))
                                : textOrParts(value, type));
            case INTERVAL -> row.putValue(textOrParts(value, type));
            case CHAR, ENUM -> row.putValue(parse(value, type));
            case JSON, JSONB -> row.putValue(json(string(value, type).toString(), type));
            case ARRAY -> row.putBytes(new ArrayDecoder(decoding).decode(value, type, encoding));
            case OTHER -> value.raw().writeTo(row);
        }
    }

    private void timestamp(JsonValue value, long micros) {
        SourceBlock origin = decoding.origin();
        boolean isShifted = DebeziumRelease.isJulian(micros)
                && (isForElements
                        ? origin.release().shiftsJulianInArrays()
                        : (origin.isSnapshot() && origin.release().shiftsJulianInSnapshots()));
        if (!isShifted) {
            row.putLong(micros);
        } else if (isForElements) {
            throw ErrorCode.VALUE_INVALID.error(value + SHIFTED);
        } else {
            row.putUndecodable(value.raw() + SHIFTED);
        }
    }

    private long pointInTime(JsonValue value, Type type, FieldEncoding encoding) {
        if (value.isString()) {
            return IsoTime.parse(value.string(), type);
        }
        return value.token() == JsonToken.START_OBJECT
                ? (Long) StructuredTime.decode(value, type)
                : EpochTime.decode(
                        integer(value, type),
                        type,
                        encoding,
                        decoding.settings().times());
    }

    private static Object textOrParts(JsonValue value, Type type) {
        return value.token() == JsonToken.START_OBJECT ? StructuredTime.decode(value, type) : parse(value, type);
    }

    private static Object parse(JsonValue value, Type type) {
        return type.assign(TextForm.parse(type.plain(), string(value, type).toString()));
    }

    private Object json(String text, Type type) {
        boolean isOfBinlog = decoding.isBinlog() && !decoding.origin().isSnapshot();
        return type.assign(TextForm.parse(type.plain(), isOfBinlog ? JsonDoubles.shortened(text) : text));
    }

    /** MySQL's booleans are integers. */
    private static long truth(JsonValue value, Type type) {
        if (value.token().isBoolean()) {
            return value.token() == JsonToken.VALUE_TRUE ? 1 : 0;
        }
        long bit = integer(value, type);
        if (bit != 0 && bit != 1) {
            throw value.notOfType(type);
        }
        return bit;
    }

    private static long integer(JsonValue value, Type type) {
        if (value.token() != JsonToken.VALUE_NUMBER_INT) {
            throw value.notOfType(type);
        }
        try {
            return value.scale() == 0
                    ? value.unscaled()
                    : Long.parseLong(value.raw().toString());
        } catch (NumberFormatException e) {
            throw type.kind().outOfRange();
        }
    }

    private static double floating(JsonValue value, Type type) {
        if (!value.token().isNumeric()) {
            return switch (string(value, type).toString()) {
                case "NaN" -> Double.NaN;
                case "Infinity" -> Double.POSITIVE_INFINITY;
                case "-Infinity" -> Double.NEGATIVE_INFINITY;
                default -> throw value.notOfType(type);
            };
        }
        ByteSpan digits = value.raw();
        // Dividing two exactly represented numbers rounds correctly. The parsed long has lost the sign of -0.0, so that
        // takes
        // the slow path.
        if (value.scale() != JsonValue.NOT_PLAIN && (value.unscaled() != 0 || digits.at(0) != '-')) {
            long magnitude = Math.abs(value.unscaled());
            long divisor = Numerics.powerOfTen(value.scale());
            if (type.kind() == Kind.DOUBLE && magnitude <= EXACT_IN_DOUBLE) {
                return (double) value.unscaled() / (double) divisor;
            }
            if (type.kind() == Kind.REAL && magnitude <= EXACT_IN_FLOAT && value.scale() <= FLOAT_POWERS_OF_TEN) {
                return (float) value.unscaled() / (float) divisor;
            }
        }
        return Floats.nearest(type.kind(), digits.toString());
    }

    private static ByteSpan text(JsonValue value, Type type) {
        ByteSpan text = string(value, type);
        if (type.precision() != Type.UNLIMITED && text.length() > type.precision()) {
            byte[] whole = text.toArray();
            if (((byte[]) type.fit(whole)).length < whole.length) {
                throw ErrorCode.VALUE_OUT_OF_RANGE.error(value + " is too long for " + type);
            }
        }
        return text;
    }

    private byte[] bytes(JsonValue value, Type type, FieldEncoding encoding) {
        if (!value.isString()) {
            throw value.notOfType(type);
        }
        return BytesDecoder.decode(value, encoding, decoding);
    }

    private static ByteSpan string(JsonValue value, Type type) {
        if (!value.isString()) {
            throw value.notOfType(type);
        }
        return value.string();
    }

    private static byte[] uuid(ByteSpan text) {
        return Uuids.parse(text.array(), text.start(), text.end());
    }
}
