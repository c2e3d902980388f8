package dev.lockstep.expressions.internal.calendar;

import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_SECOND;

import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Temporals;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.time.temporal.JulianFields;
import java.util.Optional;

/** Reads a field that a value {@linkplain DateField#of has}, exactly. */
public final class Extraction {
    private static final long SECONDS_PER_DAY = 86_400;
    private static final long SECONDS_PER_YEAR = SECONDS_PER_DAY * 1461 / 4;

    private Extraction() {}

    /** A field of an infinite date or timestamp, which is infinite too or has no value. */
    public static Optional<Number> ofInfinity(DateField field, long infinity) {
        return field.isMonotonic() ? Optional.of(Long.signum(infinity) * Double.POSITIVE_INFINITY) : Optional.empty();
    }

    public static BigDecimal ofTimestamp(DateField field, long timestamp) {
        if (field == DateField.EPOCH || field.isWithinDay()) {
            return ofTime(field, field == DateField.EPOCH ? timestamp : Timestamps.timeOfDay(timestamp));
        }
        return ofDate(field, Temporals.dateOf(timestamp));
    }

    /** A field of an instant, as the clocks of a zone show it. */
    public static BigDecimal ofInstant(DateField field, long instant, Zone zone) {
        return switch (field) {
            case EPOCH -> ofTimestamp(field, instant);
            case TIMEZONE -> BigDecimal.valueOf(zone.secondsEast(instant));
            case TIMEZONE_HOUR -> BigDecimal.valueOf(zone.secondsEast(instant) / 3600);
            case TIMEZONE_MINUTE -> BigDecimal.valueOf(zone.secondsEast(instant) / 60 % 60);
            default -> ofTimestamp(field, zone.toLocalUnchecked(instant));
        };
    }

    public static BigDecimal ofDate(DateField field, long day) {
        return BigDecimal.valueOf(ofDate(field, LocalDate.ofEpochDay(day)));
    }

    static long ofDate(DateField field, LocalDate date) {
        return switch (field) {
            case DAY -> date.getDayOfMonth();
            case WEEK -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case MONTH -> date.getMonthValue();
            case QUARTER -> date.get(IsoFields.QUARTER_OF_YEAR);
            case YEAR -> skipZero(date.getYear());
            case DECADE -> Math.floorDiv(date.getYear(), 10);
            case CENTURY -> skipZero(Math.floorDiv(date.getYear() - 1, 100) + 1);
            case MILLENNIUM -> skipZero(Math.floorDiv(date.getYear() - 1, 1000) + 1);
            case EPOCH -> date.toEpochDay() * SECONDS_PER_DAY;
            case JULIAN -> date.getLong(JulianFields.JULIAN_DAY);
            case ISOYEAR -> skipZero(date.get(IsoFields.WEEK_BASED_YEAR));
            case DOW -> date.getDayOfWeek().getValue() % 7;
            case ISODOW -> date.getDayOfWeek().getValue();
            case DOY -> date.getDayOfYear();
            case MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR, TIMEZONE, TIMEZONE_HOUR, TIMEZONE_MINUTE -> 0;
        };
    }

    /** A field of a time of day, or of the time in an interval. */
    public static BigDecimal ofTime(DateField field, long micros) {
        if (field == DateField.EPOCH) {
            return BigDecimal.valueOf(micros, Temporals.DIGITS);
        } else if (field == DateField.HOUR || field == DateField.MINUTE) {
            return BigDecimal.valueOf(
                    (field == DateField.HOUR ? micros : micros % Timestamps.MICROS_PER_HOUR) / field.length());
        }
        return BigDecimal.valueOf(
                micros % Timestamps.MICROS_PER_MINUTE,
                field == DateField.SECOND ? 6 : field == DateField.MILLISECOND ? 3 : 0);
    }

    public static BigDecimal ofInterval(DateField field, Interval span) {
        int months = span.months() % 12;
        if (field.isWithinDay()) {
            return ofTime(field, span.micros());
        } else if (field == DateField.EPOCH) {
            return ofTime(field, span.micros())
                    .add(BigDecimal.valueOf(
                            secondsOfYears(span) + secondsOfMonths(span) + span.days() * SECONDS_PER_DAY));
        } else if (field == DateField.MONTH || field == DateField.QUARTER) {
            return BigDecimal.valueOf(field == DateField.MONTH ? months : months / 3 + 1);
        }
        return BigDecimal.valueOf(field == DateField.DAY ? span.days() : span.months() / field.length());
    }

    /** What {@code date_part} makes of a field. PostgreSQL adds up floats there, and rounds at each step. */
    public static double asDouble(DateField field, BigDecimal exact) {
        if (field != DateField.SECOND && field != DateField.MILLISECOND) {
            return exact.unscaledValue().doubleValue() / (double) Numerics.powerOfTen(exact.scale());
        }
        long micros = Numerics.unscaled(exact);
        long fraction = micros % MICROS_PER_SECOND;
        double unit = (double) field.length();
        return (double) (micros - fraction) / unit + (double) fraction / unit;
    }

    public static double epochAsDouble(Interval span) {
        return (double) span.micros() / MICROS_PER_SECOND
                + (double) secondsOfYears(span)
                + (double) secondsOfMonths(span)
                + (double) (span.days() * SECONDS_PER_DAY);
    }

    private static long secondsOfYears(Interval span) {
        return span.months() / 12 * SECONDS_PER_YEAR;
    }

    private static long secondsOfMonths(Interval span) {
        return span.months() % 12 * SECONDS_PER_DAY * Interval.DAYS_PER_MONTH;
    }

    /** There is no year, century or millennium 0. */
    private static long skipZero(long number) {
        return number > 0 ? number : number - 1;
    }
}
