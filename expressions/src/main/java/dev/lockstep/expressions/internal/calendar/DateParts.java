package dev.lockstep.expressions.internal.calendar;

import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_SECOND;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.Type;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.JulianFields;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** The fields that a {@link DateReader} found. As in PostgreSQL, one that is 0 counts as missing. */
public final class DateParts {
    enum Part {
        BEFORE_CHRIST,
        YEAR,
        MONTH,
        DAY,
        DAY_OF_YEAR,
        WEEK,
        WEEKDAY,
        JULIAN,
        HALF_OF_DAY,
        HOUR,
        MINUTE,
        SECOND,
        SECOND_OF_DAY,
        MILLISECOND,
        MICROSECOND,
        WEST,
        ZONE_HOUR,
        ZONE_MINUTE
    }

    private final Map<Part, Long> values = new EnumMap<>(Part.class);
    private boolean twelveHours;
    private int digits = Temporals.DIGITS;

    DateParts() {}

    void set(Part part, long value) {

        values.put(part, value);
        twelveHours |= part == Part.HALF_OF_DAY;
    }

    void useTwelveHours() {
        twelveHours = true;
    }

    void roundTo(int fractionalDigits) {
        digits = fractionalDigits;
    }

    /** In days since 1970. The time and the zone must be valid too. */
    public long date() {
        timeInUtc();
        return Temporals.checkDate(day().toEpochDay());
    }

    public long timestamp(Zone session) {
        long written = Timestamps.of(day(), timeInUtc());
        boolean hasZone = values.containsKey(Part.ZONE_HOUR) || values.containsKey(Part.ZONE_MINUTE);
        return (Long) Type.timestamp(Kind.TIMESTAMPTZ, digits).fit(hasZone ? written : session.toInstant(written));
    }

    private LocalDate day() {
        long written = get(Part.BEFORE_CHRIST, 0) == 1 ? -get(Part.YEAR, 0) : get(Part.YEAR, 0);
        int year = (int) (written < 0 ? written + 1 : written);
        try {
            LocalDate base = LocalDate.of(year, 1, 1);
            if (get(Part.WEEK, 0) != 0) {
                base = base.withDayOfMonth(4)
                        .with(DayOfWeek.MONDAY)
                        .plusWeeks(get(Part.WEEK, 0) - 1)
                        .plusDays(get(Part.WEEKDAY, 1) - 1);
            } else if (get(Part.JULIAN, 0) != 0) {
                base = base.with(JulianFields.JULIAN_DAY, get(Part.JULIAN, 0));
            }
            LocalDate date = LocalDate.of(base.getYear(), (int) get(Part.MONTH, base.getMonthValue()), (int)
                    get(Part.DAY, base.getDayOfMonth()));
            return get(Part.DAY_OF_YEAR, 0) == 0 ? date : withDayOfYear(date, written);
        } catch (DateTimeException e) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("date field value out of range: " + e.getMessage());
        }
    }

    private LocalDate withDayOfYear(LocalDate date, long year) {
        if (year == 0) {
            throw ErrorCode.VALUE_INVALID.error("a day of the year needs a year");
        }
        return date.withDayOfYear((int) get(Part.DAY_OF_YEAR, 0));
    }

    private long timeInUtc() {
        long ofDay = get(Part.SECOND_OF_DAY, 0);
        long hour = twelveHours
                ? checked(Part.HOUR, ofDay / 3600, 1, 12) % 12 + 12 * get(Part.HALF_OF_DAY, 0)
                : checked(Part.HOUR, ofDay / 3600, 0, 23);
        long seconds = 3600 * hour
                + 60 * checked(Part.MINUTE, ofDay / 60 % 60, 0, 59)
                + checked(Part.SECOND, ofDay % 60, 0, 59);
        long zone = 3600 * checked(Part.ZONE_HOUR, 0, 0, 15) + 60 * checked(Part.ZONE_MINUTE, 0, 0, 59);
        long micros = 1000 * get(Part.MILLISECOND, 0) + get(Part.MICROSECOND, 0);
        if (micros < 0 || micros >= MICROS_PER_SECOND) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("the fraction of a second is out of range");
        }
        return (seconds + (get(Part.WEST, 0) == 1 ? zone : -zone)) * MICROS_PER_SECOND + micros;
    }

    private long checked(Part part, long otherwise, int lowest, int highest) {
        long value = get(part, otherwise);
        if (value < lowest || value > highest) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error(
                    "the " + nameOf(part) + " must be from " + lowest + " to " + highest + ", not " + value);
        }
        return value;
    }

    private long get(Part part, long otherwise) {
        long value = values.getOrDefault(part, 0L);
        return value == 0 ? otherwise : value;
    }

    private static String nameOf(Part part) {
        return part.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
