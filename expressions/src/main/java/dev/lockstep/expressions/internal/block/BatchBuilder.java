package dev.lockstep.expressions.internal.block;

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
    private byte[][] rows = new byte[FIRST_CAPACITY][];
    private long[] versions = new long[FIRST_CAPACITY];
    private long[] weights = new long[FIRST_CAPACITY];
    private int size;
    private long bytes;

    public BatchBuilder(List<Type> types) {
        this.types = types;
    }

    public void add(byte[] row, long version, long weight) {
        if (size == rows.length) {
            rows = Arrays.copyOf(rows, size * 2);
            versions = Arrays.copyOf(versions, size * 2);
            weights = Arrays.copyOf(weights, size * 2);
        }
        rows[size] = row;
        versions[size] = version;
        weights[size++] = weight;
        bytes += row.length;
    }

    /** Adds one row made of two. */
    public void add(byte[] left, byte[] right, long version, long weight) {
        byte[] row = Arrays.copyOf(left, left.length + right.length);
        System.arraycopy(right, 0, row, left.length, right.length);
        add(row, version, weight);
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
        Batch batch = new Batch(
                types, Arrays.copyOf(rows, size), Arrays.copyOf(versions, size), Arrays.copyOf(weights, size), size);
        size = 0;
        bytes = 0;
        return batch;
    }
}
