package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.file.Checksums;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.StoreFile;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.mapdb.DataIO;
import org.mapdb.DataInput2;
import org.mapdb.volume.Volume;

/**
 * The file under a MapDB {@code SortedTableMap}. MapDB would return a damaged value as good, so each page is stored
 * with a checksum that is verified when it is read. Not thread-safe.
 */
final class PagedVolume extends Volume {
    static final int PAGE_BYTES = 16 << 10;

    private static final int STORED_PAGE_BYTES = PAGE_BYTES + Integer.BYTES;
    private static final int CACHED_PAGES = 16;

    private final StoreFile file;
    private final byte[][] cache = new byte[CACHED_PAGES][0];
    private final long[] cachedPages = new long[CACHED_PAGES];
    private byte[] appended = {};

    PagedVolume(StoreFile file) {
        this.file = file;
        Arrays.fill(cachedPages, -1);
    }

    private byte[] pageAt(long offset) {
        long page = offset / PAGE_BYTES;
        int slot = (int) (page % CACHED_PAGES);
        if (cachedPages[slot] != page) {
            byte[] bytes = cache[slot].length == 0 ? new byte[STORED_PAGE_BYTES] : cache[slot];
            cachedPages[slot] = -1;
            int length = file.read(storedOffset(page), bytes, 0, STORED_PAGE_BYTES);
            if (length < STORED_PAGE_BYTES || DataIO.getInt(bytes, PAGE_BYTES) != checksum(bytes, page)) {
                throw Disk.damaged(file.path(), "page " + page + " fails its checksum");
            }
            cache[slot] = bytes;
            cachedPages[slot] = page;
        }
        return cache[slot];
    }

    private void store(long offset, byte[] bytes) {
        long page = offset / PAGE_BYTES;
        DataIO.putInt(bytes, PAGE_BYTES, checksum(bytes, page));
        file.write(storedOffset(page), bytes, STORED_PAGE_BYTES);
    }

    private void patch(long offset, Consumer<ByteBuffer> edit) {
        byte[] bytes = pageAt(offset);
        edit.accept(ByteBuffer.wrap(bytes).position(within(offset)));
        store(offset, bytes);
    }

    private static int checksum(byte[] bytes, long page) {
        return Checksums.of(bytes, 0, PAGE_BYTES) ^ (int) page;
    }

    private static long storedOffset(long page) {
        return FileKind.HEADER_BYTES + page * STORED_PAGE_BYTES;
    }

    private static int within(long offset) {
        return (int) (offset % PAGE_BYTES);
    }

    @Override
    public long getLong(long offset) {
        return DataIO.getLong(pageAt(offset), within(offset));
    }

    @Override
    public int getInt(long offset) {
        return DataIO.getInt(pageAt(offset), within(offset));
    }

    @Override
    public byte getByte(long offset) {
        return pageAt(offset)[within(offset)];
    }

    @Override
    public DataInput2 getDataInput(long offset, int size) {
        return new DataInput2.ByteArray(pageAt(offset), within(offset));
    }

    @Override
    public void getData(long offset, byte[] into, int from, int size) {
        System.arraycopy(pageAt(offset), within(offset), into, from, size);
    }

    /** The map appends whole pages, and then sets a few fields of the first. */
    @Override
    public void putData(long offset, byte[] page, int from, int size) {
        putData(offset, ByteBuffer.wrap(page, from, size));
    }

    @Override
    public void putData(long offset, ByteBuffer page) {
        if (within(offset) != 0 || page.remaining() != PAGE_BYTES) {
            throw new IllegalArgumentException("not a whole page");
        }
        appended = appended.length == 0 ? new byte[STORED_PAGE_BYTES] : appended;
        page.get(appended, 0, PAGE_BYTES);
        store(offset, appended);
    }

    @Override
    public void putLong(long offset, long value) {
        patch(offset, field -> field.putLong(value));
    }

    @Override
    public void putInt(long offset, int value) {
        patch(offset, field -> field.putInt(value));
    }

    @Override
    public void putByte(long offset, byte value) {
        patch(offset, field -> field.put(value));
    }

    /** Writing a page extends the file. */
    @Override
    public void ensureAvailable(long offset) {}

    /** The run's writer decides whether the file must be durable. */
    @Override
    public void sync() {}

    @Override
    public void truncate(long size) {
        throw new UnsupportedOperationException("a run is immutable");
    }

    @Override
    public void clear(long from, long to) {
        throw new UnsupportedOperationException("a run is immutable");
    }

    @Override
    public long length() {
        return (file.size() - FileKind.HEADER_BYTES) / STORED_PAGE_BYTES * PAGE_BYTES;
    }

    @Override
    public int sliceSize() {
        return PAGE_BYTES;
    }

    @Override
    public boolean isSliced() {
        return true;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public @Nullable File getFile() {
        return null;
    }

    @Override
    public boolean getFileLocked() {
        return false;
    }

    @Override
    public void close() {
        closed.set(true);
        file.close();
    }
}
