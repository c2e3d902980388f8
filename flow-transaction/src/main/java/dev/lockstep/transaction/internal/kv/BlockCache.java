package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.ByteSink;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first key of each of a run's blocks, and the blocks that lookups have read. A hit needs no system call, no checksum and no
 * MapDB. Nothing is evicted: blocks stay while the budget lasts, and go when their run is merged away. Keys that are looked up at
 * random would otherwise replace each other without end, at the garbage collector's cost.
 */
final class BlockCache implements AutoCloseable {
    private static final int INDEX_BYTES_PER_BLOCK = 2 * Integer.BYTES;

    /** The memory that the caches of one store's runs share. */
    static final class Budget {
        private long freeBytes;

        Budget(long bytes) {
            freeBytes = bytes;
        }

        boolean has(long bytes) {
            return bytes <= freeBytes;
        }
    }

    private final Budget budget;
    private final byte[] firstKeys;
    /** Where each key starts, and then where the last one ends. */
    private final int[] starts;

    private final @Nullable RunBlock[] blocks;
    private long bytes;

    private BlockCache(Budget budget, byte[] firstKeys, int[] starts) {
        this.budget = budget;
        this.firstKeys = firstKeys;
        this.starts = starts;
        this.blocks = new RunBlock[starts.length - 1];
        take(firstKeys.length + (long) INDEX_BYTES_PER_BLOCK * blocks.length);
    }

    /** An empty cache for blocks with these first keys, or null if even the keys would not fit. */
    static @Nullable BlockCache of(Iterator<byte[]> firstKeys, Budget budget) {
        ByteSink keys = new ByteSink();
        IntStream.Builder starts = IntStream.builder().add(0);
        while (firstKeys.hasNext()) {
            starts.add(keys.putRaw(firstKeys.next()).size());
            if (!budget.has(2L * keys.size())) {
                return null;
            }
        }
        return new BlockCache(budget, keys.take(), starts.build().toArray());
    }

    /**
     * The last block that starts at or before a key.
     *
     * @param read gives the block that has a key, from the file
     */
    @Nullable
    RunBlock floor(byte[] key, Function<byte[], @Nullable RunBlock> read) {
        int low = 0;
        int high = blocks.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (Arrays.compareUnsigned(firstKeys, starts[middle], starts[middle + 1], key, 0, key.length) <= 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        RunBlock block = low == 0 ? null : blocks[low - 1];
        if (block == null && low > 0) {
            block = read.apply(key);
            if (block != null && budget.has(block.retainedBytes())) {
                take(block.retainedBytes());
                blocks[low - 1] = block;
            }
        }
        return block;
    }

    private void take(long more) {
        bytes += more;
        budget.freeBytes -= more;
    }

    @Override
    public void close() {
        take(-bytes);
    }
}
