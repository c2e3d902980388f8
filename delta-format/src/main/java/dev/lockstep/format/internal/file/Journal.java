package dev.lockstep.format.internal.file;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;

/**
 * A folder of entries with rising numbers, kept in segments that are named after their first entry. One process appends
 * through a {@link JournalWriter}, and any number read, with no lock.
 */
public record Journal(Path folder, FileKind kind) {
    /** The number that comes before every entry. */
    public static final long NONE = -1;

    /** A place between two entries. */
    record Position(long segment, long offset) {
        static Position startOf(long segment) {
            return new Position(segment, FileKind.HEADER_BYTES);
        }
    }

    /** A file that holds no entry outside {@code first} to {@code last}. The newest is open-ended. */
    public record Segment(Path path, long first, long last) {
        public long bytes() {
            return Disk.size(path);
        }
    }

    /** The segments, oldest first. */
    public List<Segment> list() {
        NavigableSet<Long> firsts = segments();
        return firsts.stream()
                .map(first -> {
                    Long next = firsts.higher(first);
                    return new Segment(segment(first), first, next == null ? Long.MAX_VALUE : next - 1);
                })
                .toList();
    }

    /** The number of the last whole entry, or {@link #NONE}. */
    public long lastEntry() {
        return findEnd().map(End::entry).orElse(NONE);
    }

    /** The last whole entry, and the place after it. */
    record End(long entry, Position position) {}

    Optional<End> findEnd() {
        for (long segment : segments().descendingSet()) {
            Optional<End> end = findEndIn(segment);
            if (end.isPresent()) {
                return end;
            }
        }
        return Optional.empty();
    }

    private Optional<End> findEndIn(long segment) {
        long entry = NONE;
        long offset = 0;
        try (FrameReader reader = open(Position.startOf(segment))) {
            while (reader.nextFrame()) {
                if (reader.endsEntry()) {
                    entry = reader.number();
                    offset = reader.offset();
                }
            }
        } catch (LockstepException e) {
            // A crash can tear even the header of a new segment.
            if (e.code() != ErrorCode.STORE_DAMAGED) {
                throw e;
            }
        }
        return entry == NONE ? Optional.empty() : Optional.of(new End(entry, new Position(segment, offset)));
    }

    /** Checks every frame up to the end of the entry {@code known}. What follows it may be a torn tail. */
    public void check(long known) {
        long reached = NONE;
        for (long segment : segments().headSet(known, true)) {
            try (FrameReader reader = open(Position.startOf(segment))) {
                while (reached < known && reader.nextFrame()) {
                    reached = reader.endsEntry() ? reader.number() : reached;
                }
                if (reached < known && !reader.atEndOfFile()) {
                    throw reader.damaged();
                }
            }
        }
        if (reached < known) {
            throw lacks(known);
        }
    }

    /** Reads the entries that come after a number. */
    public JournalReader readAfter(long number) {
        return new JournalReader(this, number, null);
    }

    NavigableSet<Long> segments() {
        return kind.numbersIn(folder);
    }

    Path segment(long firstNumber) {
        return kind.numbered(folder, firstNumber);
    }

    FrameReader open(Position position) {
        return new FrameReader(segment(position.segment()), kind, position.offset());
    }

    public LockstepException lacks(long number) {
        return Disk.damaged(folder, "entry " + number + " is missing");
    }
}
