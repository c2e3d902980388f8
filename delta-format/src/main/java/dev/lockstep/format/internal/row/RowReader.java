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
    private Tag tag = Tag.NULL;

    /** The cell's numbers, as far as it has them: a scale, and then a zigzag value or a length. */
    private int scale;

    private long number;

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
        int code = row[cellEnd++];
        tag = Tag.of(code);
        if (Tag.hasScale(code)) {
            scale = (int) takeUnsigned();
        }
        if (Tag.hasNumber(code)) {
            number = takeUnsigned();
            cellEnd += Tag.hasLength(code) ? (int) number : 0;
        } else if (tag == Tag.DOUBLE) {
            cellEnd += Long.BYTES;
        }
        return tag;
    }

    private long takeUnsigned() {
        byte[] bytes = row;
        int at = cellEnd;
        long last = bytes[at++];
        long value = last & 0x7F;
        for (int shift = 7; last < 0; shift += 7) {
            last = bytes[at++];
            value |= (last & 0x7F) << shift;
        }
        cellEnd = at;
        return value;
    }

    /** Whether the source left a value of this row out as unchanged. */
    public static boolean hasUnchanged(byte[] row) {
        for (int at = 0; at < row.length; ) {
            int code = row[at++];
            if (Tag.mayBeUnchanged(code)) {
                return true;
            }
            at = pastPayload(row, at, code);
        }
        return false;
    }

    private static int pastPayload(byte[] row, int start, int code) {
        int at = Tag.hasScale(code) ? pastNumber(row, start) : start;
        if (!Tag.hasLength(code)) {
            return Tag.hasNumber(code) ? pastNumber(row, at) : code == Tag.DOUBLE.code ? at + Long.BYTES : at;
        }
        int length = 0;
        for (int shift = 0; ; shift += 7) {
            length |= (row[at] & 0x7F) << shift;
            if (row[at++] >= 0) {
                return at + length;
            }
        }
    }

    private static int pastNumber(byte[] row, int start) {
        int at = start;
        while (row[at] < 0) {
            at++;
        }
        return at + 1;
    }

    /** Passes some cells without reading them. The reader then stands on none. */
    public void skip(int cells) {
        int at = cellEnd;
        for (int left = cells; left > 0; left--) {
            at = pastPayload(row, at + 1, row[at]);
        }
        cellEnd = at;
    }

    /** Moves to a column, in either direction. */
    public Tag seek(int column) {
        cellEnd = 0;
        skip(column);
        return next();
    }

    public Tag tag() {
        return tag;
    }

    public long asLong() {
        return (number >>> 1) ^ -(number & 1);
    }

    /** A DECIMAL cell's digits. */
    public long unscaled() {
        return asLong();
    }

    public int scale() {
        return scale;
    }

    public double asDouble() {
        return Double.longBitsToDouble(
                new ByteSource().wrap(row, cellStart + 1, cellEnd).getLong());
    }

    public byte[] asBytes() {
        return Arrays.copyOfRange(row, bytesStart(), cellEnd);
    }

    int bytesStart() {
        return cellEnd - (int) number;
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
}
