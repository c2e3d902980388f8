package dev.lockstep.format.internal.type;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SQL type with its modifiers. An array has those of its elements.
 *
 * @param name as SQL writes it
 * @param precision a numeric's digits, a string's characters or the fractional digits of seconds, or {@link #UNLIMITED}
 *     where there is no modifier
 * @param scale the fractional digits of a numeric that has a precision, or the code of an interval's fields
 * @param labels an enum's, in their order
 * @param elementType that of an array
 */
public record Type(
        Kind kind,
        String name,
        int precision,
        int scale,
        List<String> labels,
        @Nullable Type elementType) {
    public static final int UNLIMITED = -1;
    public static final Type BOOLEAN = of(Kind.BOOLEAN);
    public static final Type INTEGER = of(Kind.INTEGER);
    public static final Type BIGINT = of(Kind.BIGINT);
    public static final Type NUMERIC = of(Kind.NUMERIC);
    public static final Type DOUBLE = of(Kind.DOUBLE);
    public static final Type TEXT = of(Kind.TEXT);
    public static final Type INTERVAL = of(Kind.INTERVAL);
    public static final Type JSONB = of(Kind.JSONB);

    private static final int DECIMAL128_DIGITS = 38;

    public Type {
        labels = List.copyOf(labels);
        if ((kind == Kind.ARRAY) != (elementType != null)) {
            throw new IllegalArgumentException("arrays, and only they, have an element type: " + name);
        }
    }

    private Type(Kind kind, String name, int precision, int scale) {
        this(kind, name, precision, scale, List.of(), null);
    }

    /** The type of a kind that {@linkplain Kind#isWholeType is one}. */
    public static Type of(Kind kind) {
        if (!kind.isWholeType()) {
            throw new IllegalArgumentException("there are many types of the kind " + kind);
        }
        return new Type(kind, kind.sqlName(), UNLIMITED, 0);
    }

    public static Type numeric(int precision, int scale) {
        return new Type(Kind.NUMERIC, "numeric(" + precision + "," + scale + ")", precision, scale);
    }

    public static Type varchar(int characters) {
        return new Type(Kind.TEXT, "varchar(" + characters + ")", characters, 0);
    }

    public static Type character(int characters) {
        return new Type(Kind.CHAR, "char(" + characters + ")", characters, 0);
    }

    /** A time, or a timestamp with or without time zone, of so many fractional digits. */
    public static Type timestamp(Kind kind, int digits) {
        return new Type(kind, kind.sqlName() + "(" + digits + ")", digits, 0);
    }

    /** An interval cut to some fields, and rounded to so many fractional digits unless they are {@link #UNLIMITED}. */
    public static Type interval(IntervalFields fields, int digits) {
        if (fields == IntervalFields.ALL && digits == UNLIMITED) {
            return INTERVAL;
        }
        String name = ("interval " + fields.sql()).strip() + (digits == UNLIMITED ? "" : "(" + digits + ")");
        return new Type(Kind.INTERVAL, name, digits == UNLIMITED ? Temporals.DIGITS : digits, fields.code());
    }

    public static Type enumOf(String name, List<String> labels) {
        return new Type(Kind.ENUM, name, UNLIMITED, 0, labels, null);
    }

    /** Arrays have one dimension, so an array of arrays is a type of {@link Kind#OTHER}, as is one of such a type. */
    public static Type arrayOf(Type element) {
        String name = element.name + "[]";
        return element.kind == Kind.OTHER || element.kind == Kind.ARRAY
                ? other(name)
                : new Type(Kind.ARRAY, name, element.precision, element.scale, List.of(), element);
    }

    public static Type other(String name) {
        return new Type(Kind.OTHER, name, UNLIMITED, 0);
    }

    public Layout layout() {
        return kind.layout();
    }

    /** The type of an array's elements. */
    public Type element() {
        return requireNonNull(elementType, name);
    }

    /** The type of an array's elements, and any other type itself. */
    public Type scalar() {
        return elementType == null ? this : elementType;
    }

    /** The same type without modifiers. */
    public Type plain() {
        return precision == UNLIMITED ? this : elementType == null ? of(kind) : arrayOf(elementType.plain());
    }

    /** Whether SQL can compare, group and sort its values. */
    public boolean isOrdered() {
        return elementType == null ? kind != Kind.JSON && kind != Kind.OTHER : elementType.isOrdered();
    }

    /** Whether equal values can differ in their bytes. */
    public boolean hasVariants() {
        return elementType == null ? layout().hasVariants() : elementType.hasVariants();
    }

    IntervalFields intervalFields() {
        return IntervalFields.ofCode(scale);
    }

    /** Applies the modifiers to a value of this kind, as an explicit cast does: it rounds numbers and cuts text. */
    public Object fit(Object value) {
        if (precision == UNLIMITED) {
            return value;
        }
        return switch (layout()) {
            case DECIMAL -> Numerics.fit((Number) value, precision, scale);
            case LONG ->
                kind == Kind.TIME
                        ? Temporals.roundSpan((Long) value, precision)
                        : Temporals.round((Long) value, precision);
            case BYTES -> Characters.first((byte[]) value, precision);
            case PADDED -> Characters.exactly((byte[]) value, precision);
            case INTERVAL ->
                intervalFields().cut(Interval.of((byte[]) value), precision).bytes();
            case ARRAY -> ArrayValues.map((byte[]) value, element(), element()::fit);
            case DOUBLE, JSONB -> value;
        };
    }

    /** Applies the modifiers as an INSERT does, which refuses to cut anything but blanks from text. */
    public Object assign(Object value) {
        if (precision != UNLIMITED && kind == Kind.ARRAY) {
            return ArrayValues.map((byte[]) value, element(), element()::assign);
        }
        Object fitted = fit(value);
        if ((kind == Kind.TEXT || kind == Kind.CHAR)
                && Characters.unpaddedLength((byte[]) value) > ((byte[]) fitted).length) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("the value is too long for " + name);
        }
        return fitted;
    }

    /** Whether it is a numeric whose numbers all fit a decimal of 128 bits. Arrow has any other numeric as text. */
    public boolean isDecimal128() {
        return kind == Kind.NUMERIC && precision <= DECIMAL128_DIGITS && scale >= 0 && scale <= precision;
    }

    @Override
    public String toString() {
        return name;
    }
}
