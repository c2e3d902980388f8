package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.HashIndex;
import dev.lockstep.format.internal.row.KeyWriter;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds a memtable's entries in a few large arrays, which cost the garbage collector almost nothing. An entry is its
 * key's length, its value's room and length, a link to another entry, the key and the value. Nothing is freed before {@link #clear}.
 */
final class Arena implements HashIndex.Entries {
    /** An address is a page number and an offset. A {@link HashIndex} then reaches 64 GB, far more than a memtable is given. */
    private static final int OFFSET_BITS = 18;

    private static final int ROOM = Integer.BYTES;
    private static final int VALUE_LENGTH = 2 * Integer.BYTES;
    private static final int LINK = 3 * Integer.BYTES;
    private static final int KEY = LINK + Integer.BYTES + 1;
    private static final int TOMBSTONE_LENGTH = -1;
    private static final int DEAD_LENGTH = -2;
    private static final int CACHE_LINE_BYTES = 64;
    private static final int PREFETCHED_ENTRIES = 256;
    private static final int FIRST_PAGE_BYTES = 4 << 10;
    private static final int FULL_PAGE_BYTES = 1 << OFFSET_BITS;

    private byte[][] pages = {new byte[FIRST_PAGE_BYTES]};
    private int[] usedOfPage = {0};
    private int lastPage;
    private long bytes;
    private long liveEntries;

    /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
    @SuppressWarnings("UnusedVariable")
    private int touched;

    /** Adds an entry under the start of a key, and gives its address. */
    long add(byte[] key, int keyLength, byte[] value) {
        int size = KEY + keyLength + value.length;
        if (size > pages[lastPage].length - usedOfPage[lastPage]) {
            addPage(size);
        }
        byte[] page = pages[lastPage];
        int at = usedOfPage[lastPage];
        setInt(page, at, keyLength);
        setInt(page, at + ROOM, value.length);
        setInt(page, at + VALUE_LENGTH, value == Entry.TOMBSTONE ? TOMBSTONE_LENGTH : value.length);
        System.arraycopy(key, 0, page, at + KEY, keyLength);
        System.arraycopy(value, 0, page, at + KEY + keyLength, value.length);
        usedOfPage[lastPage] += size;
        bytes += size;
        liveEntries++;
        return ((long) lastPage << OFFSET_BITS) | at;
    }

    private void addPage(int leastBytes) {
        int next = Math.min(pages[lastPage].length, FULL_PAGE_BYTES / 2) * 2;
        bytes += pages[lastPage].length - usedOfPage[lastPage];
        if (++lastPage == pages.length) {
            pages = Arrays.copyOf(pages, lastPage * 2);
            usedOfPage = Arrays.copyOf(usedOfPage, lastPage * 2);
        }
        pages[lastPage] = new byte[Math.max(leastBytes, next)];
        usedOfPage[lastPage] = 0;
    }

    /** Marks an entry as dead. Its key and its link stay readable, since a chain may still pass through it. */
    void kill(long address) {
        liveEntries -= isLive(address) ? 1 : 0;
        setInt(page(address), offset(address) + VALUE_LENGTH, DEAD_LENGTH);
    }

    boolean isLive(long address) {
        return getInt(page(address), offset(address) + VALUE_LENGTH) != DEAD_LENGTH;
    }

    /** Visits the live entries in the order in which they were added. */
    void forEachLive(LongConsumer action) {
        for (int number = 0; number <= lastPage; number++) {
            byte[] page = pages[number];
            for (int at = 0; at < usedOfPage[number]; at = keyEnd(page, at) + getInt(page, at + ROOM)) {
                if (getInt(page, at + VALUE_LENGTH) != DEAD_LENGTH) {
                    action.accept(((long) number << OFFSET_BITS) | at);
                }
            }
        }
    }

    long[] liveAddresses() {
        LongBuffer addresses = LongBuffer.allocate(Math.toIntExact(liveEntries));
        forEachLive(addresses::put);
        return addresses.array();
    }

    /** The entries at some addresses, which it prefetches. */
    Cursor entriesAt(long[] addresses) {
        return new Cursor() {
            private int taken;

            @Override
            public @Nullable Entry next() {
                if (taken % PREFETCHED_ENTRIES == 0) {
                    prefetch(addresses, taken, Math.min(taken + PREFETCHED_ENTRIES, addresses.length));
                }
                return taken == addresses.length ? null : entry(addresses[taken++]);
            }
        };
    }

    void prefetch(long[] addresses, int from, int to) {
        int sum = 0;
        for (int i = from; i < to; i++) {
            sum += touch(addresses[i]);
        }
        touched = sum;
    }

    /** The live entries of the pages that are there now. */
    Cursor inOrderOfWriting() {
        int last = lastPage;
        return new Cursor() {
            private int number;
            private int at;

            @Override
            public @Nullable Entry next() {
                for (; number <= last; number++, at = 0) {
                    while (at < usedOfPage[number]) {
                        long address = ((long) number << OFFSET_BITS) | at;
                        at = keyEnd(pages[number], at) + getInt(pages[number], at + ROOM);
                        if (isLive(address)) {
                            return entry(address);
                        }
                    }
                }
                return null;
            }
        };
    }

    /** The entry's link to another: an address, or a small negative marker. */
    long link(long address) {
        byte[] page = page(address);
        int at = offset(address) + LINK;
        return ((long) getInt(page, at + 1) << Byte.SIZE) | (page[at] & 0xFF);
    }

    void setLink(long address, long link) {
        byte[] page = page(address);
        int at = offset(address) + LINK;
        page[at] = (byte) link;
        setInt(page, at + 1, (int) (link >> Byte.SIZE));
    }

    /** Overwrites an entry's value in place, or returns false if the new one does not fit. */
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

    int compareKeys(long address, long other) {
        byte[] page = page(address);
        byte[] otherPage = page(other);
        return Arrays.compareUnsigned(
                page,
                offset(address) + KEY,
                keyEnd(page, offset(address)),
                otherPage,
                offset(other) + KEY,
                keyEnd(otherPage, offset(other)));
    }

    @Override
    public boolean hasKey(long address, byte[] key, int keyLength) {
        byte[] page = page(address);
        int at = offset(address);
        return Arrays.equals(page, at + KEY, keyEnd(page, at), key, 0, keyLength);
    }

    @Override
    public int touch(long address) {
        byte[] page = page(address);
        return page[offset(address)] + page[Math.min(offset(address) + CACHE_LINE_BYTES, page.length - 1)];
    }

    /** How many leading bytes the key at an address has in common with another. */
    int sharedLength(long address, byte[] other) {
        byte[] page = page(address);
        int at = offset(address);
        int mismatch = Arrays.mismatch(page, at + KEY, keyEnd(page, at), other, 0, other.length);
        return mismatch < 0 ? other.length : mismatch;
    }

    /** The first index in a range at which a key differs from another, which spans the range, or else the range's end. */
    int firstDifference(long address, long other, int from, int to) {
        byte[] page = page(address);
        int start = offset(address) + KEY;
        int end = Math.min(start + to, keyEnd(page, offset(address)));
        int otherStart = offset(other) + KEY;
        int mismatch = Arrays.mismatch(page, start + from, end, page(other), otherStart + from, otherStart + to);
        return mismatch < 0 ? to : from + mismatch;
    }

    long head(long address, int skipped) {
        byte[] page = page(address);
        return KeyWriter.head(page, offset(address) + KEY + skipped, keyEnd(page, offset(address)));
    }

    int keyLength(long address) {
        return getInt(page(address), offset(address));
    }

    byte[] key(long address) {
        byte[] page = page(address);
        return Arrays.copyOfRange(page, offset(address) + KEY, keyEnd(page, offset(address)));
    }

    Entry entry(long address) {
        return new Entry(key(address), value(address));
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

    long liveEntries() {
        return liveEntries;
    }

    void clear() {
        Arrays.fill(pages, 1, lastPage + 1, null);
        lastPage = 0;
        usedOfPage[0] = 0;
        bytes = 0;
        liveEntries = 0;
    }

    private byte[] page(long address) {
        return pages[(int) (address >>> OFFSET_BITS)];
    }

    /** The offset of an address in its page. An entry that is larger than a page starts a page of its own. */
    private static int offset(long address) {
        return (int) address & (FULL_PAGE_BYTES - 1);
    }

    private static int keyEnd(byte[] page, int at) {
        return at + KEY + getInt(page, at);
    }

    // Reads an int with shifts, since a VarHandle at each of these many calls costs the JIT compiler more than it
    // saves.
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
