package dev.lockstep.transaction.internal.kv;

import static dev.lockstep.format.internal.row.HashIndex.NOWHERE;

import dev.lockstep.format.internal.row.HashIndex;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The short partitions that were costly to scan, each {@linkplain ShortPartition packed} under its bare key. The rows of a join
 * mostly meet the same few rows again and again, and a hit spares them the filters, the blocks, the tombstones and the merge of
 * layers. A write forgets its partition, and a full cache starts again from empty.
 */
final class PartitionCache {
    private static final int SPACE_BITS = 12;

    private final long budgetBytes;
    private final Arena arena = new Arena();
    private final HashIndex byKey = new HashIndex(arena);

    /** By a hash of its number, the spaces that have a partition here. A write to any other costs no lookup. */
    private final BitSet spaces = new BitSet();

    PartitionCache(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    byte @Nullable [] get(byte[] partition) {
        long address = mayHoldSpaceOf(partition) ? byKey.find(partition) : NOWHERE;
        return address == NOWHERE ? null : arena.value(address);
    }

    /** Prefetches some partitions of one space, and tells whether most are here. */
    boolean prefetch(List<byte[]> partitions) {
        return mayHoldSpaceOf(partitions.get(0))
                && byKey.prefetch(HashIndex.hashes(partitions)) > partitions.size() * 3 / 4;
    }

    /** Scans a partition that is absent, and keeps it. The result is null if it is not short. */
    byte @Nullable [] load(byte[] partition, KeyValueReader store) {
        byte[] packed = ShortPartition.pack(store.scan(KeyRange.prefix(partition)), partition.length);
        if (packed != null) {
            add(partition, packed);
        }
        return packed;
    }

    private void add(byte[] partition, byte[] packed) {
        if (arena.bytes() + (long) HashIndex.BYTES_PER_ENTRY * byKey.size() > budgetBytes) {
            clear();
        }
        spaces.set(spaceBit(partition));
        byKey.add(HashIndex.hash(partition), arena.add(partition, partition.length, packed));
    }

    /** Forgets the partition of a key that is being written. */
    void forget(byte[] key) {
        if (mayHoldSpaceOf(key)) {
            int end = Keys.partitionEnd(key);
            byKey.remove(key, end, HashIndex.hash(key, 0, end));
        }
    }

    void clear() {
        spaces.clear();
        byKey.clear();
        arena.clear();
    }

    private boolean mayHoldSpaceOf(byte[] key) {
        return byKey.size() > 0 && spaces.get(spaceBit(key));
    }

    private static int spaceBit(byte[] key) {
        int hash = 0;
        for (int i = Math.min(Keys.spaceEnd(key), key.length) - 1; i >= 0; i--) {
            hash = (hash + key[i]) * 0x9E3779B1;
        }
        return hash >>> (Integer.SIZE - SPACE_BITS);
    }
}
