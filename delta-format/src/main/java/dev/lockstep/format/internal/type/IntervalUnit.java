package dev.lockstep.format.internal.type;

import java.util.Optional;
import java.util.stream.Stream;

/** The units in which an interval is written. Each is a number of months, of days or of microseconds. */
public enum IntervalUnit {
    MICROSECOND(0, 0, 1, "us usec usecs usecond useconds microsecon"),
    MILLISECOND(0, 0, 1000, "ms msec msecs msecond mseconds millisecon"),
    SECOND(0, 0, 1_000_000, "s sec secs second seconds"),
    MINUTE(0, 0, 60_000_000, "m min mins minute minutes"),
    HOUR(0, 0, 3_600_000_000L, "h hr hrs hour hours"),
    DAY(0, 1, 0, "d day days"),
    WEEK(0, 7, 0, "w week weeks"),
    MONTH(1, 0, 0, "mon mons month months"),
    YEAR(12, 0, 0, "y yr yrs year years"),
    DECADE(120, 0, 0, "dec decs decade decades"),
    CENTURY(1200, 0, 0, "c cent century centuries"),
    MILLENNIUM(12_000, 0, 0, "mil mils millennia millennium");

    /** PostgreSQL looks no further into a word. */
    private static final int SIGNIFICANT_LETTERS = 10;

    final int months;
    final int days;
    final long micros;
    private final String spellings;

    IntervalUnit(int months, int days, long micros, String spellings) {
        this.months = months;
        this.days = days;
        this.micros = micros;
        this.spellings = " " + spellings + " ";
    }

    public static Optional<IntervalUnit> spelled(String word) {
        String spelling = " " + word.substring(0, Math.min(word.length(), SIGNIFICANT_LETTERS)) + " ";
        return Stream.of(values())
                .filter(unit -> unit.spellings.contains(spelling))
                .findFirst();
    }
}
