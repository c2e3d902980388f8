package dev.lockstep.format.internal.row;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks the cells of a row without allocating. It starts before the first cell. */
public final class RowReader {
    private final ByteSource in = new ByteSource();
    private byte[] row = {};
    private Tag tag = Tag.NULL;
    private int cellStart;
    private long bits;
    private int scale;
    private int payloadLength;

    /** The values of a row without gaps, in the classes that {@link Layout} names. */
    public static List<@Nullable Object> valuesOf(byte[] row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (RowReader reader = new RowReader().wrap(row); reader.hasNext(); ) {
            reader.next();
            values.add(reader.value());
        }
        return values;
    }

    public RowReader wrap(byte[] newRow) {
        row = newRow;
        in.wrap(newRow, 0, newRow.length);
        return this;
    }

    public boolean hasNext() {
        return in.hasRemaining();
    }

    /** Moves to the next cell. */
    public Tag next() {
        cellStart = in.position();
        tag = Tag.of(in.getByte());
        switch (tag) {
            case NULL, MISSING, UNCHANGED -> {}
            case LONG -> bits = in.getSigned();
            case DOUBLE -> bits = in.getLong();
            case BYTES, UNDECODABLE -> skipPayload();
            case DECIMAL -> {
                scale = in.getCount();
                bits = in.getSigned();
            }
            case WIDE_DECIMAL -> {
                scale = in.getCount();
                skipPayload();
            }
        }
        return tag;
    }

    /** Moves to a column, in either direction. */
    public Tag seek(int column) {
        wrap(row);
        for (int i = 0; i < column; i++) {
            next();
        }
        return next();
    }

    private void skipPayload() {
        payloadLength = in.getCount();
        in.skip(payloadLength);
    }

    public Tag tag() {
        return tag;
    }

    /** A LONG cell's value, or a DECIMAL cell's unscaled value. */
    public long asLong() {
        return bits;
    }

    public int scale() {
        return scale;
    }

    public double asDouble() {
        return Double.longBitsToDouble(bits);
    }

    public byte[] asBytes() {
        return Arrays.copyOfRange(row, cellEnd() - payloadLength, cellEnd());
    }

    public @Nullable Object value() {
        return switch (tag) {
            case NULL -> null;
            case LONG -> bits;
            case DOUBLE -> asDouble();
            case BYTES -> asBytes();
            case DECIMAL -> BigDecimal.valueOf(bits, scale);
            case WIDE_DECIMAL -> new BigDecimal(new BigInteger(asBytes()), scale);
            case MISSING, UNCHANGED, UNDECODABLE -> throw new IllegalStateException("a cell is " + tag);
        };
    }

    byte[] row() {
        return row;
    }

    int cellStart() {
        return cellStart;
    }

    int cellEnd() {
        return in.position();
    }
}
