package dev.lockstep.database.internal;

/** A place between two transactions in a database's log. */
public interface LogPosition {
    /** Rises along the log, as an unsigned number. */
    long ordinal();

    /** What a store keeps. Every later release must be able to read it. */
    String text();

    /** The ordinal of a stored position. Throws SOURCE_MISMATCH if that is in the log of another database. */
    long ordinalOf(String stored);

    default boolean isBefore(long otherOrdinal) {
        return Long.compareUnsigned(ordinal(), otherOrdinal) < 0;
    }
}
