package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Arrays;

/**
 * The layout of keys. Each starts with an owner and a space of that owner's. In a partitioned space a partition
 * follows, after its length, and Bloom filters know it, so reading a partition skips the runs that lack it.
 */
public final class Keys {
    private Keys() {}

    /** The prefix of a space that is ordered as a whole. */
    public static byte[] space(int owner, int space) {
        return new ByteSink().putUnsigned(2L * owner).putUnsigned(space).take();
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

    /** Tells apart what can be dropped as a whole: each ordered space, and each owner's partitioned spaces together. */
    public static long holder(byte[] key) {
        int end = Math.min(isPartitioned(key) ? pastNumber(key, 0) : pastNumber(key, pastNumber(key, 0)), key.length);
        long holder = 1;
        for (int i = 0; i < end; i++) {
            holder = holder << Byte.SIZE | (key[i] & 0xFF);
        }
        return holder;
    }

    static boolean isPartitioned(byte[] key) {
        return key.length > 0 && (key[0] & 1) == 1;
    }

    /** Where a key's partition ends, or 0 if it has none. */
    static int partitionEnd(byte[] key) {
        if (!isPartitioned(key)) {
            return 0;
        }
        int lengthAt = pastNumber(key, pastNumber(key, 0));
        int start = pastNumber(key, lengthAt);
        if (start > key.length) {
            return 0;
        }
        int end = start + new ByteSource().wrap(key, lengthAt, start).getCount();
        return end <= key.length ? end : 0;
    }

    private static int pastNumber(byte[] key, int start) {
        int at = start;
        while (at < key.length && key[at] < 0) {
            at++;
        }
        return at + 1;
    }

    /** Where the partition ends in which a whole range lies, or 0 if it is not within one. */
    static int partitionEnd(KeyRange range) {
        int end = partitionEnd(range.from());
        byte[] past = end == 0 ? null : KeyRange.pastPrefix(Arrays.copyOf(range.from(), end));
        return past != null && range.to() != null && Arrays.compareUnsigned(range.to(), past) <= 0 ? end : 0;
    }

    public static byte[] concat(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }
}
