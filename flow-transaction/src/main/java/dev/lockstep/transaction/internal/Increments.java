package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.KeyValueStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Additions to the counts of one node's state that are not made yet. Noting one reads nothing. If the node is not read before
 * the commit, they go straight to the store, in bulk, and never into the transaction's overlay.
 */
final class Increments {
    /** The keys of one chunk are prefetched together. */
    private static final int CHUNK_ENTRIES = 128;

    private static final int CHUNK_BYTES = 32 << 10;
    private static final byte[] NO_BYTES = {};

    private final List<byte[]> chunks = new ArrayList<>();
    private final ByteSink open = new ByteSink();
    private int openEntries;

    /** Whether a key is small enough to wait here. A larger one would be in memory three more times on its way. */
    static boolean accepts(byte[] key) {
        return key.length <= CHUNK_BYTES;
    }

    /** Makes one addition without noting it. */
    static void addNow(KeyValueStore store, byte[] key, long amount) {
        store.updateAll(List.of(key), (index, stored) -> sum(stored, amount));
    }

    void add(byte[] key, long amount) {
        open.putBytes(key).putSigned(amount);
        if (++openEntries == CHUNK_ENTRIES || open.size() >= CHUNK_BYTES) {
            chunks.add(open.take());
            openEntries = 0;
        }
    }

    boolean isEmpty() {
        return open.size() == 0 && chunks.isEmpty();
    }

    /** Makes the additions in order, and forgets them. */
    void drainTo(KeyValueStore store) {
        for (byte[] chunk : chunks) {
            apply(new ByteSource(chunk), store);
        }
        if (open.size() > 0) {
            apply(new ByteSource().wrap(open.array(), 0, open.size()), store);
        }
        clear();
    }

    private static void apply(ByteSource chunk, KeyValueStore store) {
        List<byte[]> keys = new ArrayList<>();
        long[] amounts = new long[CHUNK_ENTRIES];
        while (chunk.hasRemaining()) {
            keys.add(chunk.getBytes());
            amounts[keys.size() - 1] = chunk.getSigned();
        }
        store.updateAll(keys, (index, stored) -> sum(stored, amounts[index]));
    }

    private static byte @Nullable [] sum(byte @Nullable [] stored, long amount) {
        long count = Math.addExact(stored == null ? 0 : new ByteSource(stored).getUnsigned(), amount);
        return count == 0 ? null : ByteSink.prefixed(count, NO_BYTES);
    }

    void clear() {
        chunks.clear();
        open.truncate(0);
        openEntries = 0;
    }
}
