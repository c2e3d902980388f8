package dev.lockstep.format.internal.row;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Characters;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Layout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Builds keys whose unsigned byte order is SQL's ascending order, nulls first. Values that SQL calls equal, such as 2.5
 * and 2.50, get the same bytes. No value's encoding is a prefix of another's, so keys compose by concatenation.
 */
public final class KeyWriter {
    private static final int NULL = 0;
    private static final int PRESENT = 1;
    private static final int INTEGER_ZERO = 0x80;

    private static final int MINUS_INFINITY = 1;
    private static final int NEGATIVE = 2;
    private static final int ZERO = 3;
    private static final int POSITIVE = 4;
    private static final int INFINITY = 5;
    private static final int NAN = 6;

    private static final int END_OF_ARRAY = 0;
    private static final int NULL_ELEMENT = 2;

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final ByteSink out = new ByteSink();
    private final UnaryOperator<byte[]> textKey;

    public KeyWriter() {
        this(UnaryOperator.identity());
    }

    /** @param textKey gives the bytes by which {@link #putValue} orders a text, also one within an array or a jsonb */
    public KeyWriter(UnaryOperator<byte[]> textKey) {
        this.textKey = textKey;
    }

    /** A long that orders as PostgreSQL orders floats: the zeros are equal, and NaN is above all else. */
    public static long sortable(double value) {
        long bits = Double.doubleToLongBits(value + 0.0);
        return bits ^ ((bits >> 63) >>> 1);
    }

    /** Up to eight bytes of a key, padded with zeros, as a number that orders as they do. */
    public static long head(byte[] bytes, int from, int to) {
        long head = 0;
        if (to - from >= Long.BYTES) {
            head = (long) WORD.get(bytes, from);
        } else {
            for (int i = from; i < to; i++) {
                head |= (bytes[i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i - from + 1));
            }
        }
        return head ^ Long.MIN_VALUE;
    }

    public void putNull() {
        out.putByte(NULL);
    }

    /** A byte that orders by sign and length, then the significant bytes. */
    public void putLong(long value) {
        int length = (Long.SIZE + 7 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / Byte.SIZE;
        out.putByte(value < 0 ? INTEGER_ZERO - 1 - length : INTEGER_ZERO + length);
        for (int i = length - 1; i >= 0; i--) {
            out.putByte((int) (value >> (i * Byte.SIZE)));
        }
    }

    public void putDouble(double value) {
        out.putByte(PRESENT).putLong(sortable(value) ^ Long.MIN_VALUE);
    }

    /** Ends with 0, so the bytes 0 and 1 are written as 1,1 and 1,2. */
    public void putBytes(byte[] value) {
        putBytes(value, 0, value.length);
    }

    private void putBytes(byte[] value, int from, int to) {
        out.putByte(PRESENT);
        int plainFrom = from;
        int i = from;
        while (i <= to - Long.BYTES && !hasByteToEscape((long) WORD.get(value, i))) {
            i += Long.BYTES;
        }
        for (; i < to; i++) {
            if ((value[i] & 0xFE) == 0) {
                out.putRaw(value, plainFrom, i - plainFrom).putByte(1).putByte(value[i] + 1);
                plainFrom = i + 1;
            }
        }
        out.putRaw(value, plainFrom, to - plainFrom).putByte(0);
    }

    /** Whether one of eight bytes is less than 2, by the borrow that a subtraction then takes. */
    private static boolean hasByteToEscape(long word) {
        return ((word - 0x0202020202020202L) & ~word & 0x8080808080808080L) != 0;
    }

    public void putDecimal(long unscaled, int scale) {
        // Math.abs leaves Long.MIN_VALUE as it is, which is right when read as unsigned.
        putDigits(Long.signum(unscaled), Long.toUnsignedString(unscaled < 0 ? -unscaled : unscaled), scale);
    }

    public void putDecimal(Number value) {
        if (value instanceof BigDecimal exact) {
            putDigits(exact.signum(), exact.unscaledValue().abs().toString(), exact.scale());
        } else {
            double special = value.doubleValue();
            out.putByte(Double.isNaN(special) ? NAN : special > 0 ? INFINITY : MINUS_INFINITY);
        }
    }

    /** The sign, the exponent, then pairs of digits without trailing zeros; all mirrored below zero. */
    private void putDigits(int signum, String digits, int scale) {
        out.putByte(signum == 0 ? ZERO : signum > 0 ? POSITIVE : NEGATIVE);
        if (signum == 0) {
            return;
        }
        putLong(signum * ((long) digits.length() - scale));
        int end = digits.length();
        while (digits.charAt(end - 1) == '0') {
            end--;
        }
        int mirror = signum < 0 ? 0xFF : 0;
        for (int i = 0; i < end; i += 2) {
            int pair = (digits.charAt(i) - '0') * 10 + (i + 1 < end ? digits.charAt(i + 1) - '0' : 0);
            out.putByte((pair + 1) ^ mirror);
        }
        out.putByte(mirror);
    }

    /** The cell on which a reader stands. It must be known. */
    public void putCell(Layout layout, RowReader cell) {
        if (cell.tag() == Tag.NULL) {
            putNull();
            return;
        }
        switch (layout) {
            case LONG -> putLong(cell.asLong());
            case DOUBLE -> putDouble(cell.asDouble());
            case BYTES -> putBytes(cell.row(), cell.bytesStart(), cell.cellEnd());
            case DECIMAL, PADDED, INTERVAL, JSONB, ARRAY -> putValue(layout, requireNonNull(cell.value()));
        }
    }

    /** A value in the class that its layout names. */
    public void putValue(Layout layout, Object value) {
        switch (layout) {
            case LONG -> putLong((Long) value);
            case DOUBLE -> putDouble((Double) value);
            case DECIMAL -> putDecimal((Number) value);
            case BYTES -> putBytes(textKey.apply((byte[]) value));
            case PADDED -> putBytes(textKey.apply(Characters.unpadded((byte[]) value)));
            case INTERVAL -> putInterval(Interval.of((byte[]) value));
            case JSONB -> JsonbKeys.write((byte[]) value, this);
            case ARRAY -> putArray((byte[]) value);
        }
    }

    /** Compares two values of a layout as SQL does. */
    public static int compare(Layout layout, Object left, Object right) {
        KeyWriter writer = new KeyWriter();
        writer.putValue(layout, left);
        byte[] leftKey = writer.finish();
        writer.putValue(layout, right);
        return Arrays.compareUnsigned(leftKey, writer.finish());
    }

    private void putInterval(Interval value) {
        putLong(value.wholeDays());
        putLong(value.microsOfLastDay());
    }

    /** Within an array, null comes last. */
    private void putArray(byte[] array) {
        out.putByte(PRESENT);
        Layout layout = ArrayValues.elementLayout(array);
        for (Object element : ArrayValues.elements(array)) {
            if (element == null) {
                out.putByte(NULL_ELEMENT);
            } else {
                out.putByte(PRESENT);
                putValue(layout, element);
            }
        }
        out.putByte(END_OF_ARRAY);
    }

    /** Like {@link #finish}, but gives another array if that has the same bytes. */
    public byte[] finishOrReuse(byte @Nullable [] other) {
        if (other == null || !Arrays.equals(out.array(), 0, out.size(), other, 0, other.length)) {
            return finish();
        }
        out.truncate(0);
        return other;
    }

    /** Gives the key and starts the next. */
    public byte[] finish() {
        return out.take();
    }
}
