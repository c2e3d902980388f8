package dev.lockstep.format.internal.file;

import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Path;

/**
 * Appends numbered entries to one file. An entry is any number of records, cut into frames between records, so that it
 * need not fit in memory. It counts only once its last frame is there.
 *
 * <p>A frame is the length and checksum of its body, four bytes each, then the body: a byte that says whether the entry
 * ends here, the entry's number, and records.
 */
public final class FrameWriter implements AutoCloseable {
    static final int FRAME_HEADER_BYTES = 2 * Integer.BYTES;

    private static final int FRAME_BYTES = 64 << 10;
    private static final int BUFFER_BYTES = 256 << 10;

    private final StoreFile file;
    private final ByteSink buffer = new ByteSink();
    private long writtenBytes;
    private long number;
    private int frameStart;

    FrameWriter(StoreFile file, long size) {
        this.file = file;
        this.writtenBytes = size;
    }

    public static FrameWriter create(Path path, FileKind kind) {
        return new FrameWriter(StoreFile.create(path, kind), FileKind.HEADER_BYTES);
    }

    /** Durably drops what an earlier writer left past this one's start. */
    void cutTail() {
        file.truncate(writtenBytes);
        file.sync();
    }

    public void begin(long entryNumber) {
        number = entryNumber;
        frameStart = buffer.size();
        buffer.putLong(0).putByte(0).putUnsigned(number);
    }

    /** Where to write the open entry's next record. */
    public ByteSink record() {
        if (buffer.size() - frameStart >= FRAME_BYTES) {
            endFrame();
            begin(number);
        }
        return buffer;
    }

    public void commit() {
        buffer.array()[frameStart + FRAME_HEADER_BYTES] = 1;
        endFrame();
    }

    private void endFrame() {
        int body = frameStart + FRAME_HEADER_BYTES;
        buffer.setInt(frameStart, buffer.size() - body);
        buffer.setInt(frameStart + Integer.BYTES, Checksums.of(buffer.array(), body, buffer.size() - body));
        if (buffer.size() >= BUFFER_BYTES) {
            flush();
        }
    }

    /** Lets readers see the committed entries. No entry may be open. */
    public void flush() {
        file.write(writtenBytes, buffer.array(), buffer.size());
        writtenBytes += buffer.size();
        buffer.truncate(0);
    }

    public void sync() {
        flush();
        file.sync();
    }

    public long size() {
        return writtenBytes + buffer.size();
    }

    /** Drops what is not flushed. */
    @Override
    public void close() {
        file.close();
    }
}
