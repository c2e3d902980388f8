package dev.lockstep.transaction.internal.kv;

import java.nio.ByteBuffer;
import org.apache.commons.codec.digest.MurmurHash3;

/** Tells that a run lacks a key or partition. One hash serves all runs, and a probe touches one word. */
final class BloomFilter {
    private static final int ENTRIES_PER_WORD = 4;
    private static final int BITS_PER_HASH = 5;
    private static final int MAX_WORDS = 1 << 26;

    private final long[] words;
    private final long[] queued = new long[64];
    private int queuedCount;

    BloomFilter(long entries) {
        words = new long[(int) Math.min(entries / ENTRIES_PER_WORD + 1, MAX_WORDS)];
    }

    BloomFilter(byte[] encoded) {
        words = new long[encoded.length / Long.BYTES];
        ByteBuffer.wrap(encoded).asLongBuffer().get(words);
    }

    static long hash(byte[] key, int length) {
        return MurmurHash3.hash128x64(key, 0, length, 0)[0];
    }

    /** Adds a key, and its partition if it has one. */
    void add(byte[] key) {
        int partitionEnd = Keys.partitionEnd(key);
        if (partitionEnd > 0) {
            queue(hash(key, partitionEnd));
        }
        queue(hash(key, key.length));
    }

    /**
     * Queues a hash, to set its bits later with others. Each touches a word that is not in the cache, and the
     * processor overlaps such misses only if they come together.
     */
    private void queue(long hash) {
        queued[queuedCount++] = hash;
        if (queuedCount == queued.length) {
            setQueuedBits();
        }
    }

    private void setQueuedBits() {
        while (queuedCount > 0) {
            long hash = queued[--queuedCount];
            words[word(hash)] |= bits(hash);
        }
    }

    boolean mayContain(long hash) {
        return (~words[word(hash)] & bits(hash)) == 0;
    }

    private int word(long hash) {
        return (int) (((hash >>> Integer.SIZE) * words.length) >>> Integer.SIZE);
    }

    private static long bits(long hash) {
        long bits = 0;
        for (int i = 0; i < BITS_PER_HASH; i++) {
            bits |= 1L << ((hash >>> (6 * i)) & 63);
        }
        return bits;
    }

    byte[] encode() {
        setQueuedBits();
        ByteBuffer encoded = ByteBuffer.allocate(words.length * Long.BYTES);
        encoded.asLongBuffer().put(words);
        return encoded.array();
    }
}
