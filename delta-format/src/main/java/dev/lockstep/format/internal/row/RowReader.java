package dev.lockstep.format.internal.row;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks the cells of a row without allocating, and decodes only those that are asked for. It starts before the first. */
public final class RowReader {
    private byte[] row = {};
    private int cellStart;
    private int cellEnd;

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
        cellEnd = 0;
        return this;
    }

    public boolean hasNext() {
        return cellEnd < row.length;
    }

    /** Moves to the next cell. */
    public Tag next() {
        cellStart = cellEnd;
        Tag tag = tag();
        int payload = cellStart + 1;
        if (tag == Tag.LONG) {
            cellEnd = pastNumber(payload);
        } else if (tag == Tag.DECIMAL) {
            cellEnd = pastNumber(pastNumber(payload));
        } else if (tag == Tag.BYTES || tag == Tag.UNDECODABLE || tag == Tag.WIDE_DECIMAL) {
            int length = lengthAt();
            cellEnd = pastNumber(length) + (int) unsignedAt(length);
        } else {
            cellEnd = tag == Tag.DOUBLE ? payload + Long.BYTES : payload;
        }
        return tag;
    }

    /** Moves to a column, in either direction. */
    public Tag seek(int column) {
        cellEnd = 0;
        for (int i = 0; i < column; i++) {
            next();
        }
        return next();
    }

    public Tag tag() {
        return Tag.of(row[cellStart]);
    }

    public long asLong() {
        return signedAt(cellStart + 1);
    }

    /** A DECIMAL cell's digits. */
    public long unscaled() {
        return signedAt(pastNumber(cellStart + 1));
    }

    public int scale() {
        return (int) unsignedAt(cellStart + 1);
    }

    public double asDouble() {
        return Double.longBitsToDouble(
                new ByteSource().wrap(row, cellStart + 1, cellEnd).getLong());
    }

    public byte[] asBytes() {
        return Arrays.copyOfRange(row, bytesStart(), cellEnd);
    }

    int bytesStart() {
        return pastNumber(lengthAt());
    }

    public @Nullable Object value() {
        return switch (tag()) {
            case NULL -> null;
            case LONG -> asLong();
            case DOUBLE -> asDouble();
            case BYTES -> asBytes();
            case DECIMAL -> BigDecimal.valueOf(unscaled(), scale());
            case WIDE_DECIMAL -> new BigDecimal(new BigInteger(asBytes()), scale());
            case MISSING, UNCHANGED, NULL_OR_UNCHANGED, UNDECODABLE ->
                throw new IllegalStateException("a cell is " + tag());
        };
    }

    /** Where the cell starts in its row. */
    public int cellStart() {
        return cellStart;
    }

    public int cellEnd() {
        return cellEnd;
    }

    byte[] row() {
        return row;
    }

    private int lengthAt() {
        return row[cellStart] == Tag.WIDE_DECIMAL.code ? pastNumber(cellStart + 1) : cellStart + 1;
    }

    private int pastNumber(int start) {
        int at = start;
        while (row[at] < 0) {
            at++;
        }
        return at + 1;
    }

    private long unsignedAt(int start) {
        long value = 0;
        int shift = 0;
        int at = start;
        for (; row[at] < 0; at++, shift += 7) {
            value |= (row[at] & 0x7FL) << shift;
        }
        return value | ((long) row[at] << shift);
    }

    private long signedAt(int start) {
        long zigzag = unsignedAt(start);
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }
}
