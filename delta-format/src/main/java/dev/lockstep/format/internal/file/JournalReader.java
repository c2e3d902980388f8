package dev.lockstep.format.internal.file;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSource;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a journal's entries in order. The caller says how far they are known to be whole, so the reader never meets a
 * writer's unfinished tail, and whatever it cannot read is damage.
 */
public final class JournalReader implements AutoCloseable {
    private final Journal journal;
    private final long after;
    private final Journal.@Nullable Position start;
    private @Nullable FrameReader frames;
    private long segment;
    private long number;
    private boolean idle;

    JournalReader(Journal journal, long after, Journal.@Nullable Position start) {
        this.journal = journal;
        this.after = after;
        this.start = start;
        this.number = after;
    }

    /** Moves to the next entry, unless it has reached {@code known}, the number of an entry that is whole. */
    public boolean next(long known) {
        if (number >= known) {
            idle = true;
            return false;
        }
        FrameReader reader = frames == null ? open(start == null ? firstPosition(known) : start) : frames;
        if (idle) {
            reader.forgetReadAhead();
            idle = false;
        }
        do {
            reader.skipEntry();
            while (!reader.nextFrame()) {
                reader = openNextSegment(reader, known);
            }
        } while (reader.number() <= after);
        number = reader.number();
        return true;
    }

    /** As {@link #next}, in a journal that has an entry for every number. */
    public boolean nextInSequence(long known) {
        long expected = number + 1;
        boolean found = next(known);
        if (found && number != expected) {
            throw journal.lacks(expected);
        }
        return found;
    }

    private Journal.Position firstPosition(long known) {
        NavigableSet<Long> segments = journal.segments();
        if (segments.isEmpty()) {
            throw journal.lacks(known);
        }
        return Journal.Position.startOf(Objects.requireNonNullElse(segments.floor(after + 1), segments.first()));
    }

    private FrameReader openNextSegment(FrameReader finished, long known) {
        if (!finished.atEndOfFile()) {
            throw finished.damaged();
        }
        Long next = journal.segments().higher(segment);
        if (next == null) {
            throw journal.lacks(known);
        }
        finished.close();
        return open(Journal.Position.startOf(next));
    }

    private FrameReader open(Journal.Position position) {
        segment = position.segment();
        frames = journal.open(position);
        return frames;
    }

    public long number() {
        return number;
    }

    /** The entry's next record, which the caller must read whole, or null after the last. */
    public @Nullable ByteSource record() {
        return requireNonNull(frames).record();
    }

    /** As {@link FrameReader#seek}. */
    public void seek(Predicate<ByteSource> isBeforeSought) {
        requireNonNull(frames).seek(isBeforeSought);
    }

    @Override
    public void close() {
        if (frames != null) {
            frames.close();
        }
    }
}
