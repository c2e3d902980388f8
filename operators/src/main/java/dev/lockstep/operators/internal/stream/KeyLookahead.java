package dev.lockstep.operators.internal.stream;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.row.KeyWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Computes the keys of a cursor's rows some rows ahead, so that the state under them can be prefetched together. */
public final class KeyLookahead {
    private static final int ROWS = 128;
    private static final int FEWEST_TO_PREFETCH = 8;

    private final RowCursor input;
    private final int[] columns;
    private final TextOrder[] orders;
    private final Consumer<List<byte[]>> prefetch;
    private final KeyWriter writer = new KeyWriter();
    private final List<byte[]> keys = new ArrayList<>();
    private final List<byte[]> distinct = new ArrayList<>();
    private @Nullable Batch batch;
    private int firstRow;

    /**
     * @param orders gives the collation of each part of the key
     * @param prefetch gets the keys whenever more are computed
     */
    public KeyLookahead(
            RowCursor input, int[] columns, IntFunction<TextOrder> orders, Consumer<List<byte[]>> prefetch) {
        this.input = input;
        this.columns = columns;
        this.orders = new TextOrder[columns.length];
        Arrays.setAll(this.orders, orders);
        this.prefetch = prefetch;
    }

    /** The key of the cursor's row. Neighbours with equal keys mostly get the same array. */
    public byte[] current() {
        if (input.batch() != batch || input.row() < firstRow || input.row() >= firstRow + keys.size()) {
            compute(input.batch(), input.row());
            if (distinct.size() >= FEWEST_TO_PREFETCH) {
                prefetch.accept(distinct);
            }
        }
        return keys.get(input.row() - firstRow);
    }

    private void compute(Batch rows, int from) {
        batch = rows;
        firstRow = from;
        keys.clear();
        distinct.clear();
        byte[] previous = null;
        for (int row = from; row < Math.min(from + ROWS, rows.size()); row++) {
            for (int i = 0; i < columns.length; i++) {
                rows.column(columns[i]).writeKey(row, writer, orders[i]);
            }
            // The old and the new row of an update mostly have the same key.
            byte[] key = writer.finishOrReuse(previous);
            if (key != previous) {
                distinct.add(key);
            }
            keys.add(key);
            previous = key;
        }
    }
}
