package dev.lockstep.format.internal.row;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Rearranges the cells of rows. A column that has no origin comes out missing, never null. Not thread-safe. */
public final class Projection {
    public static final int NO_ORIGIN = -1;

    private final int[] origins;
    private final boolean keepsOrder;
    private final int[] cellStarts;
    private final RowReader reader = new RowReader();
    private final RowWriter writer = new RowWriter();

    /** {@code origins} has, for each column of the result, its index in the rows that are given. */
    public Projection(List<Integer> origins) {
        this.origins = origins.stream().mapToInt(Integer::intValue).toArray();
        this.keepsOrder = IntStream.range(0, origins.size()).allMatch(column -> origins.get(column) == column);
        this.cellStarts = new int[Arrays.stream(this.origins).max().orElse(NO_ORIGIN) + 2];
    }

    /** Projects a row. If every column stays in its place, the same array comes back, with any further cells. */
    public byte[] apply(byte[] row) {
        if (keepsOrder) {
            return row;
        }
        reader.wrap(row);
        for (int cell = 1; cell < cellStarts.length; cell++) {
            reader.next();
            cellStarts[cell] = reader.cellEnd();
        }
        for (int origin : origins) {
            if (origin == NO_ORIGIN) {
                writer.putMissing();
            } else {
                writer.putCells(row, cellStarts[origin], cellStarts[origin + 1] - cellStarts[origin]);
            }
        }
        return writer.finish();
    }

    public boolean keepsOrder() {
        return keepsOrder;
    }
}
