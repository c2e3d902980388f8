package dev.lockstep.expressions.internal.calendar;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.IntervalUnit;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** What {@code extract} and {@code date_trunc} can name. From {@link #MICROSECOND} to {@link #MILLENNIUM} they grow. */
public enum DateField {
    MICROSECOND,
    MILLISECOND,
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    QUARTER,
    YEAR,
    DECADE,
    CENTURY,
    MILLENNIUM,
    EPOCH,
    JULIAN,
    ISOYEAR,
    DOW,
    ISODOW,
    DOY,
    TIMEZONE,
    TIMEZONE_HOUR,
    TIMEZONE_MINUTE;

    public static DateField named(String name) {
        String word = name.toLowerCase(Locale.ROOT);
        return switch (word) {
            case "quarter", "qtr" -> QUARTER;
            case "julian", "jd", "j" -> JULIAN;
            case "timezone" -> TIMEZONE;
            case "timezone_hour", "timezone_h" -> TIMEZONE_HOUR;
            case "timezone_minute", "timezone_m" -> TIMEZONE_MINUTE;
            case "epoch", "isoyear", "dow", "isodow", "doy" -> valueOf(word.toUpperCase(Locale.ROOT));
            default ->
                IntervalUnit.spelled(word)
                        .map(unit -> valueOf(unit.name()))
                        .orElseThrow(() -> ErrorCode.VALUE_INVALID.error("unit \"" + name + "\" not recognized"));
        };
    }

    /** The fields that a kind of value has. */
    public static Set<DateField> of(Kind kind) {
        Set<DateField> fields = EnumSet.of(EPOCH);
        fields.addAll(EnumSet.range(kind == Kind.DATE ? DAY : MICROSECOND, kind == Kind.TIME ? HOUR : MILLENNIUM));
        if (kind == Kind.INTERVAL) {
            fields.remove(WEEK);
        } else if (kind != Kind.TIME) {
            fields.addAll(EnumSet.range(JULIAN, kind == Kind.TIMESTAMPTZ ? TIMEZONE_MINUTE : DOY));
        }
        return fields;
    }

    /** Whether values can be cut down to it. */
    public boolean isUnit() {
        return compareTo(MILLENNIUM) <= 0;
    }

    /** Whether it never falls as time goes on, so that it is infinite for an infinite date. */
    boolean isMonotonic() {
        return compareTo(YEAR) >= 0 && compareTo(ISOYEAR) <= 0;
    }

    boolean isWithinDay() {
        return compareTo(DAY) < 0;
    }

    /** The length of a unit within a day in microseconds, or of one from a month up in months. */
    long length() {
        return switch (this) {
            case MICROSECOND, MONTH -> 1;
            case MILLISECOND -> 1000;
            case SECOND -> Temporals.MICROS_PER_SECOND;
            case MINUTE -> Timestamps.MICROS_PER_MINUTE;
            case HOUR -> Timestamps.MICROS_PER_HOUR;
            case QUARTER -> 3;
            case YEAR -> 12;
            case DECADE -> 120;
            case CENTURY -> 1200;
            case MILLENNIUM -> 12_000;
            case DAY, WEEK, EPOCH, JULIAN, ISOYEAR, DOW, ISODOW, DOY, TIMEZONE, TIMEZONE_HOUR, TIMEZONE_MINUTE ->
                throw new IllegalStateException(this + " has no length");
        };
    }
}
