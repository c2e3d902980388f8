package dev.lockstep.transaction.internal.pages;

import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.StoreFile;
import org.mapdb.DataIO;

/**
 * The page size of a run. It is a trade-off: a lookup reads and checksums a whole page, while the first key of every
 * page stays in memory.
 */
public enum PageSize {
    SMALL(4 << 10, 3 << 10),
    LARGE(16 << 10, 4 << 10);

    private static final long LARGEST_RUN_OF_SMALL_PAGES = 512 << 20;
    private static final long LARGEST_MEAN_ENTRY_OF_SMALL_PAGES = 600;

    /** The offset in the file at which MapDB's header states the page size. */
    private static final int STATED_AT = FileKind.HEADER_BYTES + 4 * Long.BYTES;

    final int bytes;

    /** The longest value in a page. It leaves room for any label. */
    final int chunkBytes;

    PageSize(int bytes, int chunkBytes) {
        this.bytes = bytes;
        this.chunkBytes = chunkBytes;
    }

    public static PageSize forRun(long entries, long bytes) {
        return bytes <= Math.min(LARGEST_RUN_OF_SMALL_PAGES, entries * LARGEST_MEAN_ENTRY_OF_SMALL_PAGES)
                ? SMALL
                : LARGE;
    }

    /** Reads a file's page size unchecked. If it is wrong, the first page fails its checksum. */
    static PageSize of(StoreFile file) {
        byte[] stated = new byte[Long.BYTES];
        file.read(STATED_AT, stated, 0, stated.length);
        return DataIO.getLong(stated, 0) == SMALL.bytes ? SMALL : LARGE;
    }
}
