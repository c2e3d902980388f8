package dev.lockstep.transaction.internal.kv;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Holds a memtable's entries in a few large arrays, which cost the garbage collector almost nothing. An entry is its
 * key's length, its value's room and length, the key and the value. Nothing is freed before {@link #clear}.
 */
final class Arena {
    /** An address is a page number and an offset. That allows 64 GB, far more than a memtable is given. */
    static final int ADDRESS_BITS = 36;

    private static final int OFFSET_BITS = 18;
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int ROOM = Integer.BYTES;
    private static final int VALUE_LENGTH = 2 * Integer.BYTES;
    private static final int KEY = 3 * Integer.BYTES;
    private static final int TOMBSTONE_LENGTH = -1;
    private static final int FIRST_PAGE_BYTES = 4 << 10;
    private static final int FULL_PAGE_BYTES = 1 << OFFSET_BITS;

    private byte[][] pages = {new byte[FIRST_PAGE_BYTES]};
    private int lastPage;
    private int used;
    private long bytes;

    /** Gives the new entry's address. */
    long add(byte[] key, byte[] value) {
        int size = KEY + key.length + value.length;
        if (size > pages[lastPage].length - used) {
            int next = Math.min(pages[lastPage].length, FULL_PAGE_BYTES / 2) * 2;
            if (++lastPage == pages.length) {
                pages = Arrays.copyOf(pages, lastPage * 2);
            }
            pages[lastPage] = new byte[Math.max(size, next)];
            used = 0;
        }
        byte[] page = pages[lastPage];
        long address = ((long) lastPage << OFFSET_BITS) | used;
        setInt(page, used, key.length);
        setInt(page, used + ROOM, value.length);
        System.arraycopy(key, 0, page, used + KEY, key.length);
        used += size;
        bytes += size;
        replaceValue(address, value);
        return address;
    }

    /** Does nothing, and says so, if the value does not fit the entry's room. */
    boolean replaceValue(long address, byte[] value) {
        byte[] page = page(address);
        int at = offset(address);
        if (value.length > getInt(page, at + ROOM)) {
            return false;
        }
        setInt(page, at + VALUE_LENGTH, value == Entry.TOMBSTONE ? TOMBSTONE_LENGTH : value.length);
        System.arraycopy(value, 0, page, keyEnd(page, at), value.length);
        return true;
    }

    int compareKey(long address, byte[] key) {
        byte[] page = page(address);
        int at = offset(address);
        return Arrays.compareUnsigned(page, at + KEY, keyEnd(page, at), key, 0, key.length);
    }

    /** How many leading bytes the key at an address has in common with another. */
    int sharedLength(long address, byte[] other) {
        byte[] page = page(address);
        int at = offset(address);
        int mismatch = Arrays.mismatch(page, at + KEY, keyEnd(page, at), other, 0, other.length);
        return mismatch < 0 ? other.length : mismatch;
    }

    long head(long address, int skipped) {
        byte[] page = page(address);
        return head(page, offset(address) + KEY + skipped, keyEnd(page, offset(address)));
    }

    /** Up to eight bytes, padded with zeros, as a number that orders as they do. */
    static long head(byte[] bytes, int from, int to) {
        long head = 0;
        if (to - from >= Long.BYTES) {
            head = (long) LONG.get(bytes, from);
        } else {
            for (int i = from; i < to; i++) {
                head |= (bytes[i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i - from + 1));
            }
        }
        return head ^ Long.MIN_VALUE;
    }

    byte[] key(long address) {
        byte[] page = page(address);
        return Arrays.copyOfRange(page, offset(address) + KEY, keyEnd(page, offset(address)));
    }

    /** The entry at an address, or null if the range ends before it. */
    @Nullable
    Entry entryWithin(long address, KeyRange range) {
        byte[] page = page(address);
        int start = offset(address) + KEY;
        int end = keyEnd(page, offset(address));
        return range.endsBefore(page, start, end)
                ? null
                : new Entry(Arrays.copyOfRange(page, start, end), value(address));
    }

    byte[] value(long address) {
        byte[] page = page(address);
        int start = keyEnd(page, offset(address));
        int length = getInt(page, offset(address) + VALUE_LENGTH);
        return length == TOMBSTONE_LENGTH ? Entry.TOMBSTONE : Arrays.copyOfRange(page, start, start + length);
    }

    long bytes() {
        return bytes;
    }

    void clear() {
        Arrays.fill(pages, 1, lastPage + 1, null);
        lastPage = 0;
        used = 0;
        bytes = 0;
    }

    private byte[] page(long address) {
        return pages[(int) (address >>> OFFSET_BITS)];
    }

    /** An entry larger than a page has one of its own, and starts it. */
    private static int offset(long address) {
        return (int) address & (FULL_PAGE_BYTES - 1);
    }

    private static int keyEnd(byte[] page, int at) {
        return at + KEY + getInt(page, at);
    }

    // By hand, since a VarHandle at each of these many uses costs the JIT compiler more than it saves.
    private static int getInt(byte[] page, int at) {
        return (page[at] & 0xFF) | ((page[at + 1] & 0xFF) << 8) | ((page[at + 2] & 0xFF) << 16) | (page[at + 3] << 24);
    }

    private static void setInt(byte[] page, int at, int value) {
        page[at] = (byte) value;
        page[at + 1] = (byte) (value >> 8);
        page[at + 2] = (byte) (value >> 16);
        page[at + 3] = (byte) (value >> 24);
    }
}
