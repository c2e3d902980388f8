package dev.lockstep.operators.internal.block;

import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers encoded rows into a batch. It starts small, because a live source often brings only a few rows. */
public final class BatchBuilder {
    private static final int FULL_ROWS = 1024;
    private static final int FULL_BYTES = 1 << 20;
    private static final int FIRST_CAPACITY = 8;

    private final List<Type> types;
    private final RowReader reader = new RowReader();
    private Block[] columns;
    private long[] versions = new long[FIRST_CAPACITY];
    private long[] weights = new long[FIRST_CAPACITY];
    private int size;
    private long bytes;

    public BatchBuilder(List<Type> types) {
        this.types = types;
        this.columns = blocks(types, FIRST_CAPACITY);
    }

    private static Block[] blocks(List<Type> types, int capacity) {
        Block[] blocks = new Block[types.size()];
        Arrays.setAll(blocks, column -> Block.of(types.get(column).layout(), capacity));
        return blocks;
    }

    public void add(byte[] row, long version, long weight) {
        read(row, 0);
        endRow(version, weight);
    }

    /** Adds one row made of two. */
    public void add(byte[] left, byte[] right, long version, long weight) {
        read(right, read(left, 0));
        endRow(version, weight);
    }

    private int read(byte[] cells, int firstColumn) {
        int column = firstColumn;
        for (reader.wrap(cells); reader.hasNext(); column++) {
            reader.next();
            columns[column].read(size, reader);
        }
        bytes += cells.length;
        return column;
    }

    private void endRow(long version, long weight) {
        versions[size] = version;
        weights[size] = weight;
        if (++size == versions.length) {
            int capacity = Math.min(size * 4, size + FULL_ROWS / 2);
            versions = Arrays.copyOf(versions, capacity);
            weights = Arrays.copyOf(weights, capacity);
            for (Block column : columns) {
                column.grow(capacity);
            }
        }
    }

    /** Whether the batch should be passed on. A few more rows do no harm. */
    public boolean isFull() {
        return size >= FULL_ROWS || bytes >= FULL_BYTES;
    }

    /** Gives the rows so far, or null if there are none, and starts again. */
    public @Nullable Batch take() {
        if (size == 0) {
            return null;
        }
        Batch batch = new Batch(columns, versions, weights, size);
        int capacity = isFull() ? versions.length : FIRST_CAPACITY;
        columns = blocks(types, capacity);
        versions = new long[capacity];
        weights = new long[capacity];
        size = 0;
        bytes = 0;
        return batch;
    }
}
