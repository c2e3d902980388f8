package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * The layout of keys. Each starts with two numbers: an owner, which is 0 for the tables or else stands for a view's
 * state, and a space within that owner, such as one table or one operator. In a partitioned space, a length and a
 * partition key follow. Bloom filters include the partition key, so reading a partition skips the runs that lack it.
 */
public final class Keys {
    private Keys() {}

    /** The prefix of a space that is ordered as a whole. */
    public static byte[] space(int owner, int space) {
        return inSpace(owner, space, new byte[0]);
    }

    public static byte[] inSpace(int owner, int space, byte[] suffix) {
        byte[] key = new byte[ByteSink.unsignedBytes(2L * owner) + ByteSink.unsignedBytes(space) + suffix.length];
        int at = ByteSink.putUnsigned(key, ByteSink.putUnsigned(key, 0, 2L * owner), space);
        System.arraycopy(suffix, 0, key, at, suffix.length);
        return key;
    }

    /** The prefix of all of an owner's partitioned spaces. */
    public static byte[] partitionedSpaces(int owner) {
        return new ByteSink().putUnsigned(2L * owner + 1).take();
    }

    public static byte[] partitionedSpace(int owner, int space) {
        return new ByteSink()
                .putRaw(partitionedSpaces(owner))
                .putUnsigned(space)
                .take();
    }

    public static byte[] inPartition(byte[] space, byte[] partition, byte[] suffix) {
        byte[] key = Arrays.copyOf(
                space, space.length + ByteSink.unsignedBytes(partition.length) + partition.length + suffix.length);
        int at = ByteSink.putUnsigned(key, space.length, partition.length);
        System.arraycopy(partition, 0, key, at, partition.length);
        System.arraycopy(suffix, 0, key, at + partition.length, suffix.length);
        return key;
    }

    /**
     * A key's namespace, which is the unit in which entries are dropped: one ordered space, such as a table, or all the
     * partitioned spaces of one owner, such as a view's state.
     */
    public static long namespace(byte[] key) {
        int end = Math.min(isPartitioned(key) ? pastNumber(key, 0) : spaceEnd(key), key.length);
        long namespace = 1;
        for (int i = 0; i < end; i++) {
            namespace = namespace << Byte.SIZE | (key[i] & 0xFF);
        }
        return namespace;
    }

    /** What the keys of a {@link #namespace} start with. */
    static byte[] prefixOf(long namespace) {
        byte[] marked = BigInteger.valueOf(namespace).toByteArray();
        return Arrays.copyOfRange(marked, 1, marked.length);
    }

    static boolean isPartitioned(byte[] key) {
        return key.length > 0 && (key[0] & 1) == 1;
    }

    /** The partition of a key that has one. */
    public static byte[] partitionOf(byte[] key) {
        return Arrays.copyOfRange(key, pastNumber(key, spaceEnd(key)), partitionEnd(key));
    }

    /** Where a key's partition ends, or 0 if it has none. */
    public static int partitionEnd(byte[] key) {
        if (!isPartitioned(key)) {
            return 0;
        }
        int lengthAt = spaceEnd(key);
        int start = pastNumber(key, lengthAt);
        if (start > key.length) {
            return 0;
        }
        int end = start
                + (key[lengthAt] >= 0
                        ? key[lengthAt]
                        : new ByteSource().wrap(key, lengthAt, start).getCount());
        return end <= key.length ? end : 0;
    }

    private static int pastNumber(byte[] key, int start) {
        int at = start;
        while (at < key.length && key[at] < 0) {
            at++;
        }
        return at + 1;
    }

    /** Where a key's section ends, or 0 if it has none. A section is what a scan keeps to: a partition, or a whole ordered space. */
    static int sectionEnd(byte[] key) {
        if (isPartitioned(key)) {
            return partitionEnd(key);
        }
        int end = spaceEnd(key);
        return end <= key.length ? end : 0;
    }

    /** Where a key's owner and space end, which is past the end of a key that lacks them. */
    static int spaceEnd(byte[] key) {
        return pastNumber(key, pastNumber(key, 0));
    }

    /** Where the partition ends in which a whole range lies, or 0 if it is not within one. */
    public static int partitionEnd(KeyRange range) {
        return isPartitioned(range.from()) ? sectionEnd(range) : 0;
    }

    /** Where the section ends in which a whole range lies, or 0 if it is not within one. */
    static int sectionEnd(KeyRange range) {
        byte[] from = range.from();
        byte[] to = range.to();
        int end = sectionEnd(from);
        if (end == 0 || to == null) {
            return 0;
        }
        int shared = Arrays.mismatch(from, 0, end, to, 0, Math.min(to.length, end));
        if (shared < 0) {
            return end;
        }
        // Otherwise the range may only end at the least key past the section.
        boolean isJustPast = to.length == shared + 1 && to[shared] == (byte) (from[shared] + 1);
        for (int i = shared + 1; i < end; i++) {
            isJustPast &= from[i] == (byte) 0xFF;
        }
        return isJustPast ? end : 0;
    }

    public static byte[] concat(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }
}
