package dev.lockstep.format.internal.delta;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.HashIndex;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The net weight of each row that has one. */
final class RowWeights implements HashIndex.Entries {
    private static final int FIRST_CAPACITY = 16;
    private static final int NONE = -1;

    /** With the key that a row gets when it is sorted. */
    private static final int OVERHEAD_BYTES = 160;

    private final HashIndex byRow = new HashIndex(this);
    private byte[] @Nullable [] rows = new byte[FIRST_CAPACITY][];

    /** At a place that is free again, the next such place. */
    private long[] weights = new long[FIRST_CAPACITY];

    private long bytes;
    private int used;
    private int firstFree = NONE;

    /** Adds to the weights of some rows. */
    void addAll(byte[][] more, long[] moreWeights, int count) {
        int[] hashes = new int[count];
        for (int i = 0; i < count; i++) {
            hashes[i] = HashIndex.hash(more[i]);
        }
        byRow.prefetch(hashes);

        for (int i = 0; i < count; i++) {
            bytes += add(more[i], hashes[i], moreWeights[i]) * ((long) more[i].length + OVERHEAD_BYTES);
        }
    }

    /** Tells by how much the number of rows has changed. */
    private int add(byte[] row, int hash, long weight) {
        int place = (int) byRow.find(row, row.length, hash);
        if (weight == 0) {
            return 0;
        } else if (place == HashIndex.NOWHERE) {
            place = takePlace();
            rows[place] = row;
            weights[place] = weight;
            byRow.add(hash, place);
            return 1;
        }
        weights[place] = Math.addExact(weights[place], weight);
        if (weights[place] != 0) {
            return 0;
        }
        byRow.remove(row, row.length, hash);
        rows[place] = null;
        weights[place] = firstFree;
        firstFree = place;
        return -1;
    }

    private int takePlace() {
        if (firstFree != NONE) {
            int place = firstFree;
            firstFree = (int) weights[place];
            return place;
        }
        if (used == rows.length) {
            rows = Arrays.copyOf(rows, 2 * used);
            weights = Arrays.copyOf(weights, 2 * used);
        }
        return used++;
    }

    /** About how much memory the rows take. */
    long bytes() {
        return bytes;
    }

    int size() {
        return byRow.size();
    }

    void forEach(ObjLongConsumer<byte[]> action) {
        for (int place = 0; place < used; place++) {
            byte[] row = rows[place];
            if (row != null) {
                action.accept(row, weights[place]);
            }
        }
    }

    @Override
    public boolean hasKey(long address, byte[] key, int keyLength) {
        return Arrays.equals(rows[(int) address], key);
    }

    @Override
    public int touch(long address) {
        byte[] row = requireNonNull(rows[(int) address]);
        return row.length == 0 ? 0 : row[row.length - 1];
    }
}
