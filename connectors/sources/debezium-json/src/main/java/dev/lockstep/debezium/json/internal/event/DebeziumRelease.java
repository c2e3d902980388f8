package dev.lockstep.debezium.json.internal.event;

import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_DAY;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import java.time.LocalDate;

/** The release of Debezium that wrote a PostgreSQL event, and the values which that release is known to garble. */
public record DebeziumRelease(long major, long minor) {
    /** For an event that names none, or is from another database. */
    static final DebeziumRelease LATEST = new DebeziumRelease(Long.MAX_VALUE, 0);

    /**
     * Debezium shifts timestamps before the Gregorian reform of 15 October 1582 by days, and some land in the ten days after
     * it.
     */
    private static final long FIRST_UNSHIFTED_MICROS =
            LocalDate.of(1582, 10, 25).toEpochDay() * MICROS_PER_DAY;

    /** Whether a large array that an update left alone comes as a placeholder. Otherwise it comes as null. */
    public boolean hasPlaceholderForArrayOf(Kind element) {
        return switch (element) {
            case INTEGER, BIGINT, TEXT, DATE, JSON, JSONB -> isAtLeast(2, 2);
            case UUID -> isAtLeast(2, 7);
            default -> false;
        };
    }

    /** Whether a timestamp is old enough to be moved by days if it is taken for one of the Julian calendar. */
    public static boolean isJulian(long micros) {
        return micros < FIRST_UNSHIFTED_MICROS && Temporals.isFinite(micros);
    }

    /** The shift cannot be undone, since it also depends on the connector's time zone. */
    public boolean shiftsJulianInSnapshots() {
        return !isAtLeast(3, 6);
    }

    public boolean shiftsJulianInArrays() {
        return !isAtLeast(3, 7);
    }

    private boolean isAtLeast(int wantedMajor, int wantedMinor) {
        return major > wantedMajor || (major == wantedMajor && minor >= wantedMinor);
    }
}
