package dev.lockstep.transaction.internal.pages;

import dev.lockstep.format.internal.file.Checksums;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.StoreFile;
import dev.lockstep.format.internal.row.ByteSink;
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
    private static final int CACHED_PAGES = 32;

    /** Pages that are read or written in sequence share a call. */
    private static final int PAGES_PER_TRANSFER = 16;

    private static final long NONE = -1;

    private final StoreFile file;
    private final int pageBytes;
    private final int pageShift;
    private final int storedPageBytes;
    private final long[] cachedPages = new long[CACHED_PAGES];
    private final byte[] cache;
    private final ByteSink appended = new ByteSink();
    private long firstAppended;
    private long nextInSequence = NONE;

    PagedVolume(StoreFile file, PageSize size) {
        this.file = file;
        pageBytes = size.bytes;
        pageShift = Integer.numberOfTrailingZeros(pageBytes);
        storedPageBytes = pageBytes + Integer.BYTES;
        cache = new byte[CACHED_PAGES * storedPageBytes];
        Arrays.fill(cachedPages, NONE);
    }

    /** Where the cache has the byte at an offset of the volume. */
    private int locate(long offset) {
        long page = offset >> pageShift;
        int slot = (int) page & (CACHED_PAGES - 1);
        if (cachedPages[slot] != page) {
            load(page, slot);
        }
        return slot * storedPageBytes + ((int) offset & (pageBytes - 1));
    }

    private void load(long page, int slot) {
        writeAppended();
        int wanted = page == nextInSequence ? PAGES_PER_TRANSFER - slot % PAGES_PER_TRANSFER : 1;
        Arrays.fill(cachedPages, slot, slot + wanted, NONE);
        int read = file.read(storedOffset(page), cache, slot * storedPageBytes, wanted * storedPageBytes);
        for (int next = 0; next < read / storedPageBytes; next++) {
            int start = (slot + next) * storedPageBytes;
            if (DataIO.getInt(cache, start + pageBytes) == checksum(cache, start, page + next)) {
                cachedPages[slot + next] = page + next;
            }
        }
        if (cachedPages[slot] == NONE) {
            throw Disk.damaged(file.path(), "page " + page + " fails its checksum");
        }
        nextInSequence = page + wanted;
    }

    private void writeAppended() {
        if (appended.size() > 0) {
            file.write(storedOffset(firstAppended), appended.array(), appended.size());
            firstAppended += appended.size() / storedPageBytes;
            appended.truncate(0);
        }
    }

    private void patch(long offset, Consumer<ByteBuffer> edit) {
        edit.accept(ByteBuffer.wrap(cache).position(locate(offset)));
        long pageStart = offset & -pageBytes;
        putData(pageStart, cache, locate(pageStart), pageBytes);
    }

    private int checksum(byte[] bytes, int start, long page) {
        return Checksums.of(bytes, start, pageBytes) ^ (int) page;
    }

    private long storedOffset(long page) {
        return FileKind.HEADER_BYTES + page * storedPageBytes;
    }

    @Override
    public long getLong(long offset) {
        return DataIO.getLong(cache, locate(offset));
    }

    @Override
    public int getInt(long offset) {
        return DataIO.getInt(cache, locate(offset));
    }

    @Override
    public byte getByte(long offset) {
        return cache[locate(offset)];
    }

    @Override
    public DataInput2 getDataInput(long offset, int size) {
        return new DataInput2.ByteArray(cache, locate(offset));
    }

    @Override
    public void getData(long offset, byte[] into, int from, int size) {
        System.arraycopy(cache, locate(offset), into, from, size);
    }

    /** The map appends whole pages, and then sets a few fields of the first. They are in the file after {@link #sync}. */
    @Override
    public void putData(long offset, byte[] bytes, int from, int size) {
        if (offset % pageBytes != 0 || size != pageBytes) {
            throw new IllegalArgumentException("not a whole page");
        }
        long page = offset >> pageShift;
        int held = appended.size() / storedPageBytes;
        if (page != firstAppended + held || held == PAGES_PER_TRANSFER) {
            writeAppended();
            firstAppended = page;
        }
        appended.putRaw(bytes, from, size).putInt(checksum(bytes, from, page));
    }

    @Override
    public void putData(long offset, ByteBuffer page) {
        putData(offset, page.array(), page.arrayOffset() + page.position(), page.remaining());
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
    public void sync() {
        writeAppended();
    }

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
        writeAppended();
        return (file.size() - FileKind.HEADER_BYTES) / storedPageBytes * pageBytes;
    }

    @Override
    public int sliceSize() {
        return pageBytes;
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
