package dev.lockstep.transaction.internal.kv;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges the cursors of layers, newest first. Where several hold a key, the newest wins. */
final class MergedCursor implements Cursor {
    /** From this many tombstones in a row, passing them costs far more than the seek. */
    private static final int LONG_SKIP = 256;

    private final Cursor[] layers;
    private final @Nullable Entry[] heads;
    private final int direction;
    private final boolean keepsTombstones;
    private final Runnable onLongSkip;

    private MergedCursor(List<Cursor> layers, boolean reverse, boolean keepsTombstones, Runnable onLongSkip) {
        this.layers = layers.toArray(new Cursor[0]);
        this.heads = new Entry[this.layers.length];
        this.direction = reverse ? -1 : 1;
        this.keepsTombstones = keepsTombstones;
        this.onLongSkip = onLongSkip;
        for (int layer = 0; layer < heads.length; layer++) {
            heads[layer] = this.layers[layer].next();
        }
    }

    /** @param onLongSkip runs whenever the cursor passes many tombstones in a row */
    static Cursor live(List<Cursor> layers, KeyRange range, Runnable onLongSkip) {
        for (int layer = 0; layer < layers.size(); layer++) {
            if (layers.get(layer) != Cursor.EMPTY) {
                return new MergedCursor(layers, range.reverse(), false, onLongSkip);
            }
        }
        return Cursor.EMPTY;
    }

    static Cursor withTombstones(List<Cursor> layers, KeyRange range) {
        return layers.size() == 1 ? layers.get(0) : new MergedCursor(layers, range.reverse(), true, () -> {});
    }

    @Override
    public @Nullable Entry next() {
        Entry entry = take();
        for (long skipped = 1; entry != null && entry.isTombstone() && !keepsTombstones; skipped++) {
            if (skipped == LONG_SKIP) {
                onLongSkip.run();
            }
            entry = take();
        }
        return entry;
    }

    private @Nullable Entry take() {
        Entry first = null;
        int firstLayer = 0;
        for (int layer = 0; layer < heads.length; layer++) {
            Entry head = heads[layer];
            if (head == null) {
                continue;
            }
            int order = first == null ? -1 : direction * Arrays.compareUnsigned(head.key(), first.key());
            if (order < 0) {
                first = head;
                firstLayer = layer;
            } else if (order == 0) {
                heads[layer] = layers[layer].next();
            }
        }
        if (first != null) {
            heads[firstLayer] = layers[firstLayer].next();
        }
        return first;
    }
}
