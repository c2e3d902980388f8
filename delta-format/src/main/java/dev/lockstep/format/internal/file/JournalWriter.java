package dev.lockstep.format.internal.file;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The one appender of a journal. A segment is synced before the next begins, so only the last can be torn. */
public final class JournalWriter implements AutoCloseable {
    public static final long MAX_SEGMENT_BYTES = 16 << 20;
    private static final int REMEMBERED_POSITIONS = 64;

    private final Journal journal;
    /** Where the entries after some recent numbers start, so that a reader that keeps up need not search. */
    private final NavigableMap<Long, Journal.Position> positionsAfter = new TreeMap<>();

    private @Nullable FrameWriter frames;
    private long segment;
    private long last = Journal.NONE;
    private long lastSynced = Journal.NONE;
    private long open;
    private boolean tailIsCut;
    private boolean segmentIsNew;
    private boolean sealed;
    private long segmentBytes = MAX_SEGMENT_BYTES;
    private long appendedBytes;
    private long sizeAtBegin;

    private JournalWriter(Journal journal) {
        this.journal = journal;
    }

    /**
     * Opens a journal after its last whole entry. A torn tail is cut off when the next entry begins, so a journal that
     * gets no more is never changed.
     *
     * @param durable an entry that is known to have been synced, so that a fault before its end is damage and no tear
     */
    public static JournalWriter recover(Journal journal, long durable) {
        Disk.createFolder(journal.folder());
        JournalWriter writer = new JournalWriter(journal);
        Optional<Journal.End> end = journal.findEnd();
        writer.last = end.map(Journal.End::entry).orElse(Journal.NONE);
        if (writer.last < durable) {
            journal.check(durable);
        }
        Disk.syncFolder(journal.folder());
        if (end.isPresent()) {
            // A process that was killed may have left it unsynced. Until the next entry it is only read.
            writer.segment = end.get().position().segment();
            writer.frames = new FrameWriter(
                    StoreFile.read(journal.segment(writer.segment)),
                    end.get().position().offset());
            writer.sync();
        }
        return writer;
    }

    /** The number of the last committed entry, or {@link Journal#NONE}. */
    public long last() {
        return last;
    }

    /** The bytes committed since this writer was opened. */
    public long appendedBytes() {
        return appendedBytes;
    }

    public void begin(long number) {
        if (number <= last) {
            throw new IllegalArgumentException("entry " + number + " does not follow " + last);
        }
        if (!tailIsCut) {
            cutTail();
        }
        if (frames == null || sealed || frames.size() >= segmentBytes) {
            sync();
            close();
            frames = FrameWriter.create(journal.segment(number), journal.kind());
            segment = number;
            segmentIsNew = true;
            sealed = false;
        }
        open = number;
        sizeAtBegin = frames.size();
        frames.begin(number);
    }

    /** Has the next entry start a segment, so that those so far never change again and can be collected on their own. */
    public void seal() {
        sealed = true;
    }

    public void limitSegments(long bytes) {
        segmentBytes = bytes;
    }

    private void cutTail() {
        journal.segments().tailSet(last, false).forEach(torn -> Disk.delete(journal.segment(torn)));
        Disk.syncFolder(journal.folder());
        if (frames != null) {
            frames.close();
            frames = new FrameWriter(StoreFile.update(journal.segment(segment)), frames.size());
            frames.cutTail();
        }
        tailIsCut = true;
    }

    /** Where to write the open entry's next record. */
    public ByteSink record() {
        return requireNonNull(frames).record();
    }

    public void commit() {
        requireNonNull(frames).commit();
        appendedBytes += frames.size() - sizeAtBegin;
        last = open;
    }

    /** Lets readers see the committed entries. No entry may be open. */
    public void flush() {
        if (frames != null) {
            frames.flush();
            positionsAfter.put(last, new Journal.Position(segment, frames.size()));
            if (positionsAfter.size() > REMEMBERED_POSITIONS) {
                positionsAfter.pollFirstEntry();
            }
        }
    }

    /** Makes the committed entries durable. */
    public void sync() {
        flush();
        if (frames != null) {
            frames.sync();
        }
        if (segmentIsNew) {
            Disk.syncFolder(journal.folder());
            segmentIsNew = false;
        }
        lastSynced = last;
    }

    /** Reads the flushed entries that come after a number. */
    public JournalReader readAfter(long number) {
        Map.Entry<Long, Journal.Position> known = positionsAfter.floorEntry(number);
        boolean usable = known != null
                && (known.getValue().segment() == segment
                        || Files.exists(journal.segment(known.getValue().segment())));
        return new JournalReader(journal, number, known != null && usable ? known.getValue() : null);
    }

    /** The segments that are followed by a durable entry. Only these may be deleted, once nobody reads them. */
    public List<Journal.Segment> closedSegments() {
        return journal.list().stream()
                .filter(closed -> closed.last() < lastSynced)
                .toList();
    }

    /** Drops what is not flushed. */
    @Override
    public void close() {
        if (frames != null) {
            frames.close();
        }
    }
}
