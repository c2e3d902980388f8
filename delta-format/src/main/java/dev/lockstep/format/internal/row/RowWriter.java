package dev.lockstep.format.internal.row;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds rows cell by cell. Each value has one encoding, so equal rows have equal bytes. */
public final class RowWriter {
    private final ByteSink out = new ByteSink();

    /** A row of values in the classes that {@link Layout} names. */
    public static byte[] rowOf(List<? extends @Nullable Object> values) {
        RowWriter writer = new RowWriter();
        values.forEach(writer::putValue);
        return writer.finish();
    }

    public void putNull() {
        out.putByte(Tag.NULL.code);
    }

    public void putMissing() {
        out.putByte(Tag.MISSING.code);
    }

    public void putUnchanged() {
        out.putByte(Tag.UNCHANGED.code);
    }

    public void putNullOrUnchanged() {
        out.putByte(Tag.NULL_OR_UNCHANGED.code);
    }

    public void putUndecodable(String sent) {
        out.putByte(Tag.UNDECODABLE.code).putString(sent);
    }

    public void putLong(long value) {
        out.putTagged(Tag.LONG.code, ByteSink.zigzag(value));
    }

    public void putDouble(double value) {
        out.putByte(Tag.DOUBLE.code).putLong(Double.doubleToLongBits(value));
    }

    public void putBytes(byte[] value) {
        putBytes(value, 0, value.length);
    }

    public void putBytes(byte[] array, int offset, int length) {
        out.putTagged(Tag.BYTES.code, length).putRaw(array, offset, length);
    }

    public void putDecimal(long unscaled, int scale) {
        out.putTagged(Tag.DECIMAL.code, scale).putSigned(unscaled);
    }

    public void putDecimal(BigDecimal value) {
        if (value.scale() < 0) {
            throw new IllegalArgumentException("negative scale: " + value);
        }
        BigInteger unscaled = value.unscaledValue();
        if (unscaled.bitLength() < Long.SIZE) {
            putDecimal(unscaled.longValue(), value.scale());
        } else {
            out.putByte(Tag.WIDE_DECIMAL.code).putUnsigned(value.scale()).putBytes(unscaled.toByteArray());
        }
    }

    /** A value in the class that its {@link Layout} names. */
    public void putValue(@Nullable Object value) {
        if (value == null) {
            putNull();
        } else if (value instanceof Long number) {
            putLong(number);
        } else if (value instanceof BigDecimal number) {
            putDecimal(number);
        } else if (value instanceof Double number) {
            putDouble(number);
        } else {
            putBytes((byte[]) value);
        }
    }

    /** The cell on which a reader stands. */
    public void putCell(RowReader reader) {
        putCells(reader.row(), reader.cellStart(), reader.cellEnd() - reader.cellStart());
    }

    /** Whole cells that are already encoded. */
    public void putCells(byte[] array, int offset, int length) {
        out.putRaw(array, offset, length);
    }

    /** Gives the row and starts the next. */
    public byte[] finish() {
        return out.take();
    }
}
