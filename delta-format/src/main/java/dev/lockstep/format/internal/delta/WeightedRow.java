package dev.lockstep.format.internal.delta;

import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A row with the key by which it sorts and its net number of copies. */
final class WeightedRow {
    /** Orders by key, and rows with equal keys, such as 2.5 and 2.50, by their bytes. */
    static final Comparator<WeightedRow> ORDER = (a, b) -> {
        int byKey = Arrays.compareUnsigned(a.key, b.key);
        return byKey != 0 ? byKey : Arrays.compareUnsigned(a.row, b.row);
    };

    final byte[] key;
    final byte[] row;
    final long weight;

    WeightedRow(byte[] key, byte[] row, long weight) {
        this.key = key;
        this.row = row;
        this.weight = weight;
    }

    /** Rows in {@link #ORDER}, each once. */
    @FunctionalInterface
    interface Sorted {
        @Nullable
        WeightedRow next();
    }
}
