package dev.lockstep.expressions.internal.calendar;

import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Temporals;
import java.time.DayOfWeek;
import java.time.LocalDate;

/** {@code date_trunc}: goes back to the start of a {@linkplain DateField#isUnit unit}. */
public final class Truncation {
    private Truncation() {}

    public static long of(DateField unit, long timestamp) {
        if (!Temporals.isFinite(timestamp)) {
            return timestamp;
        }
        return unit.isWithinDay()
                ? timestamp - Math.floorMod(timestamp, unit.length())
                : Timestamps.of(firstDay(unit, Timestamps.date(timestamp)), 0);
    }

    /** As the clocks of a zone see it. Within a day, the offset stays even if the clocks change. */
    public static long of(DateField unit, long instant, Zone zone) {
        long local = zone.toLocal(instant);
        long start = of(unit, local);
        return unit.isWithinDay() ? Timestamps.plusMicros(instant, start - local) : zone.toInstant(start);
    }

    public static Interval of(DateField unit, Interval span) {
        if (unit.isWithinDay()) {
            return new Interval(span.months(), span.days(), span.micros() - span.micros() % unit.length());
        }
        return unit == DateField.DAY
                ? new Interval(span.months(), span.days(), 0)
                : new Interval(span.months() - (int) (span.months() % unit.length()), 0, 0);
    }

    private static LocalDate firstDay(DateField unit, LocalDate date) {
        if (unit == DateField.DAY || unit == DateField.WEEK) {
            return unit == DateField.DAY ? date : date.with(DayOfWeek.MONDAY);
        }
        // Centuries and millennia start with a year 1, but decades with a year 0.
        int firstYear = unit == DateField.DECADE ? 0 : 1;
        long months = 12L * (date.getYear() - firstYear) + date.getMonthValue() - 1;
        return date.withDayOfMonth(1).minusMonths(Math.floorMod(months, unit.length()));
    }
}
