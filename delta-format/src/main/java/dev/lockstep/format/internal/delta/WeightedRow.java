package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.row.KeyWriter;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A row with the key by which it sorts and its net number of copies. */
final class WeightedRow {
    /** Orders by key, and rows with equal keys, such as 2.5 and 2.50, by their bytes. */
    static final Comparator<WeightedRow> ORDER = (a, b) -> {
        if (a.head != b.head) {
            return Long.compare(a.head, b.head);
        }
        int byKey = Arrays.compareUnsigned(a.key, b.key);
        return byKey != 0 ? byKey : Arrays.compareUnsigned(a.row, b.row);
    };

    final byte[] key;
    final byte[] row;
    final long weight;

    /** The start of the key, which settles most comparisons. */
    private final long head;

    WeightedRow(byte[] key, byte[] row, long weight) {
        this.key = key;
        this.row = row;
        this.weight = weight;
        this.head = KeyWriter.head(key, 0, key.length);
    }

    /** Rows in {@link #ORDER}, each once. */
    @FunctionalInterface
    interface Sorted {
        @Nullable
        WeightedRow next();
    }
}
