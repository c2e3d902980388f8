package dev.lockstep.transaction.internal.kv;

import static dev.lockstep.format.internal.row.HashIndex.NOWHERE;
import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.HashIndex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first key of each of a run's blocks, and the blocks that lookups have read, with a hash index of their entries. A hit needs no
 * system call, no checksum, no MapDB and no search. Nothing is evicted: blocks stay while the budget lasts, and go when their run is merged away. Keys that are looked up at
 * random would otherwise replace each other without end, at the garbage collector's cost.
 */
final class BlockCache implements HashIndex.Entries, AutoCloseable {
    private static final int INDEX_BYTES_PER_BLOCK = 3 * Integer.BYTES;

    /** How many blocks a scan passes for the cost of one lookup in the file. */
    private static final int SCANNED_BLOCKS_PER_READ = 4;

    private static final int READS_OF_A_HOT_BLOCK = 3;

    /** An entry's address is the number of its block and its offset there. */
    private static final int OFFSET_BITS = Integer.SIZE - Integer.numberOfLeadingZeros(RunBlock.MAX_BYTES);

    /** The memory that the caches of one store's runs share. */
    static final class Budget {
        private final long capacity;
        private long freeBytes;
        private boolean holdsAllRuns;

        Budget(long bytes) {
            capacity = bytes;
            freeBytes = bytes;
        }

        void shareAmong(long bytesOfAllRuns) {
            holdsAllRuns = 2 * bytesOfAllRuns <= capacity;
        }

        /**
         * After how many reads of its file a run gets a cache. Making one scans the run, so it waits at least until the reads have cost
         * about as much. In a larger store, a block is kept only where it is likely to be read again.
         */
        long readsBeforeCache(long blocks) {
            return 1 + (holdsAllRuns ? blocks / SCANNED_BLOCKS_PER_READ : blocks * READS_OF_A_HOT_BLOCK);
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

    /** The bytes of each block, which a hit reaches without a visit to the block. */
    private final byte[] @Nullable [] contents;

    private final HashIndex byKey = new HashIndex(this);
    private final ByteSource in = new ByteSource();
    private long bytes;

    private BlockCache(Budget budget, byte[] firstKeys, int[] starts) {
        this.budget = budget;
        this.firstKeys = firstKeys;
        this.starts = starts;
        this.blocks = new RunBlock[starts.length - 1];
        this.contents = new byte[blocks.length][];
        take(firstKeys.length + (long) INDEX_BYTES_PER_BLOCK * blocks.length);
    }

    /** A cache for a run, or null if even its first keys would not fit. It keeps all blocks of a run that is small for the budget. */
    static @Nullable BlockCache of(Iterator<RunBlock> all, long runBytes, Budget budget) {
        ByteSink keys = new ByteSink();
        IntStream.Builder starts = IntStream.builder().add(0);
        List<RunBlock> kept = new ArrayList<>();
        while (all.hasNext()) {
            RunBlock block = all.next();
            starts.add(keys.putRaw(block.entry(0).key()).size());
            if (!budget.has(2L * keys.size())) {
                return null;
            }
            if (budget.has(2 * runBytes)) {
                kept.add(block);
            }
        }
        BlockCache cache = new BlockCache(budget, keys.take(), starts.build().toArray());
        for (int number = 0; number < kept.size(); number++) {
            cache.keep(number, kept.get(number));
        }
        return cache;
    }

    /** The value or the tombstone of a key that is in a cached block, or else null. */
    byte @Nullable [] get(byte[] key) {
        long address = byKey.find(key);
        if (address == NOWHERE) {
            return null;
        }
        byte[] block = seek(address);
        in.skip(in.getCount());
        return RunBlock.valueAt(in, block);
    }

    void prefetch(int[] hashes) {
        byKey.prefetch(hashes);
    }

    @Override
    public boolean hasKey(long address, byte[] key, int keyLength) {
        byte[] block = seek(address);
        int length = in.getCount();
        return Arrays.equals(block, in.position(), in.position() + length, key, 0, keyLength);
    }

    @Override
    public int touch(long address) {
        return blockAt(address)[offsetOf(address)];
    }

    private byte[] seek(long address) {
        byte[] block = blockAt(address);
        in.wrap(block, offsetOf(address), block.length);
        return block;
    }

    private byte[] blockAt(long address) {
        return requireNonNull(contents[(int) (address >>> OFFSET_BITS)]);
    }

    private static int offsetOf(long address) {
        return (int) address & ((1 << OFFSET_BITS) - 1);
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
            if (block != null) {
                keep(low - 1, block);
            }
        }
        return block;
    }

    private void keep(int number, RunBlock block) {
        long needed = block.retainedBytes() + (long) HashIndex.BYTES_PER_ENTRY * block.size();
        if (!budget.has(needed) || (long) number >>> (HashIndex.ADDRESS_BITS - OFFSET_BITS) != 0) {
            return;
        }
        take(needed);
        blocks[number] = block;
        contents[number] = block.bytes();
        int[] hashes = new int[block.size()];
        for (int index = 0; index < hashes.length; index++) {
            int length = in.wrap(block.bytes(), block.offset(index), block.bytes().length)
                    .getCount();
            hashes[index] = HashIndex.hash(block.bytes(), in.position(), in.position() + length);
        }
        for (int index = 0; index < hashes.length; index++) {
            byKey.add(hashes[index], ((long) number << OFFSET_BITS) | block.offset(index));
        }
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
