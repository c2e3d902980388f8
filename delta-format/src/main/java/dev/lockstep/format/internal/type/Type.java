package dev.lockstep.format.internal.type;

import java.util.Arrays;

/**
 * A SQL type with its modifiers.
 *
 * @param name as SQL writes it
 * @param precision a numeric's digits, a varchar's characters or a timestamp's fractional digits, or {@link #UNLIMITED}
 * @param scale the fractional digits of a numeric that has a precision
 */
public record Type(Kind kind, String name, int precision, int scale) {
    public static final int UNLIMITED = -1;

    public static final Type BOOLEAN = of(Kind.BOOLEAN);
    public static final Type INTEGER = of(Kind.INTEGER);
    public static final Type BIGINT = of(Kind.BIGINT);
    public static final Type NUMERIC = of(Kind.NUMERIC);
    public static final Type DOUBLE = of(Kind.DOUBLE);
    public static final Type TEXT = of(Kind.TEXT);

    public static Type of(Kind kind) {
        return new Type(kind, kind.sqlName(), UNLIMITED, 0);
    }

    public static Type numeric(int precision, int scale) {
        return new Type(Kind.NUMERIC, "numeric(" + precision + "," + scale + ")", precision, scale);
    }

    public static Type varchar(int characters) {
        return new Type(Kind.TEXT, "varchar(" + characters + ")", characters, 0);
    }

    /** A timestamp, with or without time zone, of so many fractional digits. */
    public static Type timestamp(Kind kind, int digits) {
        return new Type(kind, kind.sqlName() + "(" + digits + ")", digits, 0);
    }

    public static Type other(String name) {
        return new Type(Kind.OTHER, name, UNLIMITED, 0);
    }

    public Layout layout() {
        return kind.layout();
    }

    /** Applies the modifiers to a value of this kind, as an explicit cast does: it rounds numbers and cuts text. */
    public Object fit(Object value) {
        if (precision == UNLIMITED) {
            return value;
        }
        return switch (layout()) {
            case DECIMAL -> Numerics.fit((Number) value, precision, scale);
            case LONG -> Temporals.round((Long) value, precision);
            case BYTES -> firstCharacters((byte[]) value);
            case DOUBLE -> value;
        };
    }

    private byte[] firstCharacters(byte[] text) {
        int characters = 0;
        for (int i = 0; i < text.length; i++) {
            boolean startsCharacter = (text[i] & 0xC0) != 0x80;
            if (startsCharacter && characters++ == precision) {
                return Arrays.copyOf(text, i);
            }
        }
        return text;
    }

    @Override
    public String toString() {
        return name;
    }
}
