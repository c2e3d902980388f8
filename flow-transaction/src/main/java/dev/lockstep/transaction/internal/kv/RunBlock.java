package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.transaction.internal.pages.BlockMap;
import java.util.Arrays;

/**
 * About two kilobytes of a run's entries. Each is its key's length, the key, its value's length plus one, and the
 * value; a tombstone has length zero. The label is the start of the first key, then the number of entries before it.
 */
final class RunBlock {
    /** Chosen so that two blocks and their labels fit a small page. */
    static final int MAX_BYTES = 1984;

    private static final int OBJECT_BYTES = 128;

    private static final int LABEL_KEY_BYTES = 256;

    private final byte[] label;
    private final byte[] bytes;
    private final ByteSource in = new ByteSource();
    private int[] offsets = new int[32];
    private int size;

    RunBlock(BlockMap.Labelled stored) {
        label = stored.label();
        bytes = stored.bytes();
        for (in.wrap(bytes, 0, bytes.length); in.hasRemaining(); size++) {
            offsets = size == offsets.length ? Arrays.copyOf(offsets, size * 2) : offsets;
            offsets[size] = in.position();
            in.skip(in.getCount());
            in.skip(Math.max(0, in.getCount() - 1));
        }
    }

    static boolean hasRoom(byte[] label, ByteSink block, Entry entry) {
        return block.size() == 0
                || (long) label.length + block.size() + entry.key().length + entry.value().length <= MAX_BYTES;
    }

    static void append(Entry entry, ByteSink block) {
        block.putBytes(entry.key())
                .putUnsigned(entry.isTombstone() ? 0 : entry.value().length + 1L)
                .putRaw(entry.value());
    }

    static byte[] label(byte[] firstKey, long entriesBefore) {
        KeyWriter label = new KeyWriter();
        label.putBytes(Arrays.copyOf(firstKey, Math.min(firstKey.length, LABEL_KEY_BYTES)));
        label.putLong(entriesBefore);
        return label.finish();
    }

    byte[] label() {
        return label;
    }

    long retainedBytes() {
        return OBJECT_BYTES + label.length + bytes.length + (long) Integer.BYTES * offsets.length;
    }

    byte[] bytes() {
        return bytes;
    }

    int offset(int index) {
        return offsets[index];
    }

    int size() {
        return size;
    }

    /** The number of entries whose keys are less than this one. */
    int countBelow(byte[] key) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (compareKey(middle, key) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    int compareKey(int index, byte[] key) {
        int length = in.wrap(bytes, offsets[index], bytes.length).getCount();
        return Arrays.compareUnsigned(bytes, in.position(), in.position() + length, key, 0, key.length);
    }

    Entry entry(int index) {
        byte[] key = in.wrap(bytes, offsets[index], bytes.length).getBytes();
        return new Entry(key, valueAt(in, bytes));
    }

    /** The value or the tombstone of an entry whose key has been read. */
    static byte[] valueAt(ByteSource in, byte[] bytes) {
        int length = in.getCount() - 1;
        return length < 0 ? Entry.TOMBSTONE : Arrays.copyOfRange(bytes, in.position(), in.position() + length);
    }
}
