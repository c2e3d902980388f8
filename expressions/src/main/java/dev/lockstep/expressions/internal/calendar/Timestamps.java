package dev.lockstep.expressions.internal.calendar;

import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_DAY;
import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_SECOND;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Builds timestamps and computes with them. Each is in microseconds since 1970, and without a zone each day has 24 hours. */
public final class Timestamps {
    static final long MICROS_PER_MINUTE = 60 * MICROS_PER_SECOND;
    static final long MICROS_PER_HOUR = 60 * MICROS_PER_MINUTE;
    private static final long YEAR_2000_SECONDS = 946_684_800;

    private Timestamps() {}

    /** Months come first, and stop at the end of a shorter month. */
    public static long plus(long timestamp, Interval span) {
        if (!Temporals.isFinite(timestamp)) {
            return timestamp;
        }
        long moved =
                span.months() == 0 ? timestamp : of(date(timestamp).plusMonths(span.months()), timeOfDay(timestamp));
        return plusMicros(
                plusMicros(Temporals.midnight(Temporals.dateOf(moved) + span.days()), timeOfDay(moved)), span.micros());
    }

    /** Months and days move the clocks of a zone, so a day may have 23 hours or 25. */
    public static long plus(long instant, Interval span, Zone zone) {
        if (zone.showsUtc()) {
            return plus(instant, span);
        }
        long moved = instant;
        if (span.months() != 0) {
            moved = zone.toInstant(plus(zone.toLocal(moved), new Interval(span.months(), 0, 0)));
        }
        if (span.days() != 0) {
            moved = zone.toInstant(plus(zone.toLocal(moved), new Interval(0, span.days(), 0)));
        }
        return plusMicros(moved, span.micros());
    }

    public static long plusMicros(long timestamp, long micros) {
        if (!Temporals.isFinite(timestamp)) {
            return timestamp;
        }
        long sum = timestamp + micros;
        if (((timestamp ^ sum) & (micros ^ sum)) < 0 || !Temporals.isFinite(sum)) {
            throw Kind.TIMESTAMP.outOfRange();
        }
        return Temporals.midnight(Temporals.dateOf(sum)) + timeOfDay(sum);
    }

    /** The difference in days and time. */
    public static Interval minus(long later, long earlier) {
        if (!Temporals.isFinite(later) || !Temporals.isFinite(earlier)) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("cannot subtract infinite timestamps");
        }
        return Intervals.justifyHours(Intervals.minus(new Interval(0, 0, later), new Interval(0, 0, earlier)));
    }

    /** The difference field by field. A month that is borrowed has the length of the earlier one. */
    public static Interval age(long later, long earlier, Zone zone) {
        if (!Temporals.isFinite(later) || !Temporals.isFinite(earlier)) {
            throw Kind.TIMESTAMP.outOfRange();
        }
        long start = zone.toLocalUnchecked(Math.min(later, earlier));
        long end = zone.toLocalUnchecked(Math.max(later, earlier));
        LocalDate from = date(start);
        LocalDate to = date(end);
        long micros = timeOfDay(end) - timeOfDay(start);
        int days = to.getDayOfMonth() - from.getDayOfMonth() - (micros < 0 ? 1 : 0);
        int months =
                12 * (to.getYear() - from.getYear()) + to.getMonthValue() - from.getMonthValue() - (days < 0 ? 1 : 0);
        Interval age = new Interval(months, days < 0 ? days + from.lengthOfMonth() : days, timeOfDay(micros));
        return later < earlier ? Intervals.negate(age) : age;
    }

    /** The start of the stride in which a timestamp lies. */
    public static long bin(Interval stride, long timestamp, long origin) {
        if (!Temporals.isFinite(timestamp)) {
            return timestamp;
        } else if (!Temporals.isFinite(origin)) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("origin out of range");
        } else if (stride.months() != 0) {
            throw ErrorCode.VALUE_INVALID.error(
                    "timestamps cannot be binned into intervals containing months or years");
        }
        long width = Intervals.of(0, 0, stride.days(), stride.micros()).micros();
        if (width <= 0) {
            throw ErrorCode.VALUE_INVALID.error("stride must be greater than zero");
        }
        long distance = Intervals.minus(new Interval(0, 0, timestamp), new Interval(0, 0, origin))
                .micros();
        return plusMicros(timestamp, -Math.floorMod(distance, width));
    }

    public static long ofEpochSeconds(double seconds) {
        if (Double.isInfinite(seconds)) {
            return seconds > 0 ? Temporals.INFINITY : Temporals.MINUS_INFINITY;
        } else if (Double.isNaN(seconds)) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("timestamp cannot be NaN");
        }
        // PostgreSQL counts from 2000 before it rounds, which shows in the last digit.
        return plusMicros(YEAR_2000_SECONDS * MICROS_PER_SECOND, (long)
                Math.rint((seconds - YEAR_2000_SECONDS) * MICROS_PER_SECOND));
    }

    /** A date in days since 1970. The year before 1 is -1. */
    public static long makeDate(int year, int month, int day) {
        if (year == 0
                || Math.abs((long) year) > LocalDate.MAX.getYear()
                || month < 1
                || month > 12
                || !YearMonth.of(year < 0 ? year + 1 : year, month).isValidDay(day)) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error(
                    "date field value out of range: " + year + "-" + month + "-" + day);
        }
        return Temporals.checkDate(
                LocalDate.of(year < 0 ? year + 1 : year, month, day).toEpochDay());
    }

    public static long makeTime(int hour, int minute, double seconds) {
        double micros = Math.rint(seconds * MICROS_PER_SECOND);
        long time = hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + (long) micros;
        if (hour < 0
                || hour > 24
                || minute < 0
                || minute > 59
                || !(micros >= 0 && micros <= MICROS_PER_MINUTE)
                || time > MICROS_PER_DAY) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error(
                    "time field value out of range: " + hour + ":" + minute + ":" + seconds);
        }
        return time;
    }

    /** Whether two periods share a moment, or nothing if the ends that are missing would decide. */
    public static Optional<Boolean> overlap(List<Long> knownEnds, List<Long> otherKnownEnds) {
        if (knownEnds.isEmpty() || otherKnownEnds.isEmpty()) {
            return Optional.empty();
        }
        long start = Collections.min(knownEnds);
        long otherStart = Collections.min(otherKnownEnds);
        boolean complete = knownEnds.size() + otherKnownEnds.size() == 4;
        boolean inside = Math.max(start, otherStart) < Collections.max(start < otherStart ? knownEnds : otherKnownEnds);
        if (start != otherStart && inside) {
            return Optional.of(true);
        }
        return complete ? Optional.of(start == otherStart) : Optional.empty();
    }

    public static long timeOfDay(long timestamp) {
        return Math.floorMod(timestamp, MICROS_PER_DAY);
    }

    static LocalDate date(long timestamp) {
        return LocalDate.ofEpochDay(Temporals.dateOf(timestamp));
    }

    static long of(LocalDate date, long timeOfDay) {
        return plusMicros(Temporals.midnight(date.toEpochDay()), timeOfDay);
    }
}
