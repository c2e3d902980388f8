package dev.lockstep.transaction.internal.kv;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.commons.codec.digest.MurmurHash3;

/** Tells that a run lacks a key or partition. One hash serves all runs, and a probe touches one word. */
final class BloomFilter {
    private static final int ENTRIES_PER_WORD = 4;

    private static final int MAX_WORDS = 1 << 26;

    private final long[] words;
    private final long[] queued = new long[64];
    private int queuedCount;
    private byte[] previous = {};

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
        boolean isNew =
                partitionEnd > previous.length || !Arrays.equals(key, 0, partitionEnd, previous, 0, partitionEnd);
        if (isNew && partitionEnd < key.length) {
            queue(hash(key, partitionEnd));
        }
        previous = key;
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
        for (int i = 0; i < queuedCount; i++) {
            words[word(queued[i])] |= bits(queued[i]);
        }
        queuedCount = 0;
    }

    boolean mayContain(long hash) {
        return passes(wordFor(hash), hash);
    }

    long wordFor(long hash) {
        return words[word(hash)];
    }

    static boolean passes(long word, long hash) {
        return (~word & bits(hash)) == 0;
    }

    /** The indexes of the hashes that it may contain. No load waits for another. */
    int[] select(long[] hashes) {
        long[] found = new long[hashes.length];
        for (int i = 0; i < hashes.length; i++) {
            found[i] = wordFor(hashes[i]);
        }
        int[] selected = new int[hashes.length];
        int count = 0;
        for (int i = 0; i < hashes.length; i++) {
            selected[count] = i;
            count += passes(found[i], hashes[i]) ? 1 : 0;
        }
        return Arrays.copyOf(selected, count);
    }

    private int word(long hash) {
        return (int) (((hash >>> Integer.SIZE) * words.length) >>> Integer.SIZE);
    }

    /** Five bits of a word. A shift takes only the low six bits of its distance. */
    private static long bits(long hash) {
        return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18) | 1L << (hash >>> 24);
    }

    byte[] encode() {
        setQueuedBits();
        ByteBuffer encoded = ByteBuffer.allocate(words.length * Long.BYTES);
        encoded.asLongBuffer().put(words);
        return encoded.array();
    }
}
