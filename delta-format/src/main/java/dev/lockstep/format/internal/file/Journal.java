package dev.lockstep.format.internal.file;

import dev.lockstep.format.internal.error.LockstepException;
import java.nio.file.Path;
import java.util.NavigableSet;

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
