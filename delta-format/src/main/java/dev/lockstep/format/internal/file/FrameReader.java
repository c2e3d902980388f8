package dev.lockstep.format.internal.file;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the frames of one file that a {@link FrameWriter} wrote, or is still writing. */
public final class FrameReader implements AutoCloseable {
    private static final int FIRST_BUFFER_BYTES = 2 << 10;
    private static final int FULL_BUFFER_BYTES = 256 << 10;

    private final StoreFile file;
    private final ByteSource records = new ByteSource();
    private ByteBuffer buffer = ByteBuffer.allocate(FIRST_BUFFER_BYTES).limit(0);
    private long offset;
    private long number;
    private boolean endsEntry = true;

    /** Where the entry's later frames start, once a seek has needed that. */
    private @Nullable NavigableSet<Long> frameStarts;

    /** A second place in a file that another reader holds open. */
    private FrameReader(StoreFile file, long offset) {
        this.file = file;
        this.offset = offset;
    }

    FrameReader(Path path, FileKind kind, long offset) {
        this.file = StoreFile.read(path);
        this.offset = offset;
        try {
            kind.checkHeader(file);
        } catch (LockstepException e) {
            file.close();
            throw e;
        }
    }

    /** Opens a file that holds a single entry, ready for {@link #record}. */
    public static FrameReader singleEntry(Path path, FileKind kind) {
        FrameReader reader = new FrameReader(path, kind, FileKind.HEADER_BYTES);
        reader.endsEntry = false;
        return reader;
    }

    /** Moves to the next frame, or returns false and stays if no whole and valid one follows. */
    boolean nextFrame() {
        if (fill(FrameWriter.FRAME_HEADER_BYTES)) {
            int length = buffer.getInt(buffer.position());
            if (length > 1 && fill((long) FrameWriter.FRAME_HEADER_BYTES + length)) {
                int body = buffer.position() + FrameWriter.FRAME_HEADER_BYTES;
                if (buffer.getInt(body - Integer.BYTES) == Checksums.of(buffer.array(), body, length)) {
                    records.wrap(buffer.array(), body, body + length);
                    endsEntry = records.getByte() == 1;
                    number = records.getUnsigned();
                    buffer.position(body + length);
                    offset += FrameWriter.FRAME_HEADER_BYTES + length;
                    return true;
                }
            }
        }
        forgetReadAhead();
        return false;
    }

    /**
     * Drops the buffered bytes past the last known entry. They may be a torn tail, which a restarted writer replaces.
     */
    void forgetReadAhead() {
        buffer.limit(buffer.position());
    }

    private boolean fill(long needed) {
        if (buffer.remaining() >= needed) {
            return true;
        }
        long left = file.size() - offset;
        if (left < needed || needed > Integer.MAX_VALUE) {
            return false;
        }
        int wanted = (int) Math.max(needed, Math.min(left, Math.min(buffer.capacity() * 4L, FULL_BUFFER_BYTES)));
        buffer = wanted > buffer.capacity() ? ByteBuffer.allocate(wanted).put(buffer) : buffer.compact();
        int kept = buffer.position();
        buffer.position(kept + file.read(offset + kept, buffer.array(), kept, buffer.remaining()))
                .flip();
        return buffer.remaining() >= needed;
    }

    /** The entry's next record, which the caller must read whole, or null after the last. */
    public @Nullable ByteSource record() {
        while (!records.hasRemaining()) {
            if (endsEntry) {
                return null;
            }
            nextFrameOfEntry();
        }
        return records;
    }

    /**
     * Skips forward, in an entry whose records are sorted, to the last frame that starts before the sought record. It
     * is a binary search: it reads every frame's header, and few bodies. A reader may seek in only one entry.
     */
    public void seek(Predicate<ByteSource> isBeforeSought) {
        if (frameStarts == null) {
            frameStarts = laterFrames();
        }
        long found = -1;
        for (long low = offset, high = Long.MAX_VALUE; ; ) {
            NavigableSet<Long> left = frameStarts.subSet(low, true, high, false);
            if (left.isEmpty()) {
                break;
            }
            // The next frame is tried first, since a seek often ends in the present one.
            long middle = found < 0 ? left.first() : requireNonNull(left.floor((left.first() + left.last()) >>> 1));
            if (isBeforeSought.test(recordsAt(middle))) {
                found = middle;
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (found >= 0) {
            offset = found;
            forgetReadAhead();
            nextFrameOfEntry();
        }
    }

    /** The headers are not checked here. A frame that is found through a damaged one fails its own check. */
    private NavigableSet<Long> laterFrames() {
        NavigableSet<Long> starts = new TreeSet<>();
        byte[] header = new byte[FrameWriter.FRAME_HEADER_BYTES + 1];
        boolean isLast = endsEntry;
        for (long start = offset; !isLast && file.read(start, header, 0, header.length) == header.length; ) {
            starts.add(start);
            isLast = header[FrameWriter.FRAME_HEADER_BYTES] != 0;
            start += FrameWriter.FRAME_HEADER_BYTES
                    + Integer.toUnsignedLong(ByteBuffer.wrap(header).getInt());
        }
        return starts;
    }

    private ByteSource recordsAt(long start) {
        FrameReader probe = new FrameReader(file, start);
        if (!probe.nextFrame() || probe.number != number) {
            throw probe.damaged();
        }
        return probe.records;
    }

    void skipEntry() {
        while (!endsEntry) {
            nextFrameOfEntry();
        }
        records.wrap(buffer.array(), 0, 0);
    }

    private void nextFrameOfEntry() {
        if (!nextFrame()) {
            throw damaged();
        }
    }

    long number() {
        return number;
    }

    boolean endsEntry() {
        return endsEntry;
    }

    /** Where the next frame starts. */
    long offset() {
        return offset;
    }

    boolean atEndOfFile() {
        return offset == file.size();
    }

    LockstepException damaged() {
        return Disk.damaged(file.path(), "it has no valid frame at byte " + offset);
    }

    @Override
    public void close() {
        file.close();
    }
}
