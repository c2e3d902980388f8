package dev.lockstep.format.internal.type;

import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_DAY;
import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_SECOND;

import java.time.Month;
import java.time.Year;

/**
 * Parses the fixed-width ISO forms in which sources print nearly all dates and times. It reads bytes and allocates nothing.
 * Any other form, and any field out of its range, gives {@link #NO_MATCH}, so that the caller can try {@link TextForm}.
 */
public final class IsoDateTime {
    /** Lies below every value. */
    public static final long NO_MATCH = Long.MIN_VALUE;

    private static final int DATE_LENGTH = "yyyy-mm-dd".length();
    private static final int MAX_YEAR_DIGITS = 7;
    private static final int MAX_HOUR_DIGITS = 6;
    private static final int DAYS_FROM_MARCH_OF_YEAR_0_TO_1970 = 719_468;
    private static final int FIRST_DAY_OF_YEAR_1 = -719_162;

    /** The calendar repeats every 400 years. Adding this many cycles makes every year of seven digits positive. */
    private static final int CYCLES = 25_000;

    private static final long DAYS_PER_CYCLE = 146_097;

    private IsoDateTime() {}

    /** Parses {@code yyyy-mm-dd[ hh:mm:ss[.ffffff]]}, from the year 1 on, to microseconds since 1970. */
    public static long timestamp(byte[] text, int from, int to) {
        int dateEnd = from + DATE_LENGTH;
        if (dateEnd > to || (dateEnd < to && text[dateEnd] != ' ')) {
            return NO_MATCH;
        }
        long day = day(text, from, dateEnd);
        long time = dateEnd == to ? 0 : timeOfDay(text, dateEnd + 1, to);
        return day < FIRST_DAY_OF_YEAR_1 || time == NO_MATCH ? NO_MATCH : day * MICROS_PER_DAY + time;
    }

    /** Parses {@code yyyy-mm-dd} to days since 1970. As in ISO 8601, a year may have a sign and more digits, and 0000 is 1 BC. */
    public static long day(byte[] text, int from, int to) {
        if (to - from < DATE_LENGTH || text[to - 6] != '-' || text[to - 3] != '-') {
            return NO_MATCH;
        }
        int month = twoDigits(text, to - 5);
        int day = twoDigits(text, to - 2);
        if (to - from == DATE_LENGTH) {
            int year = twoDigits(text, from) * 100 + twoDigits(text, from + 2);
            return year < 0 ? NO_MATCH : dayOf(year, month, day);
        }
        int first = text[from] == '+' || text[from] == '-' ? from + 1 : from;
        int year = to - 6 - first > MAX_YEAR_DIGITS ? -1 : digits(text, first, to - 6);
        return year < 0 ? NO_MATCH : dayOf(text[from] == '-' ? -year : year, month, day);
    }

    /** Parses {@code hh:mm:ss[.ffffff]}, before 24:00, to microseconds. */
    public static long timeOfDay(byte[] text, int from, int to) {
        long micros = to - from > 2 && text[from + 2] == ':' ? duration(text, from, to) : NO_MATCH;
        return micros < MICROS_PER_DAY ? micros : NO_MATCH;
    }

    /** Parses {@code [-]hh:mm:ss[.ffffff]}, whose hours may have up to six digits, to microseconds. */
    public static long duration(byte[] text, int from, int to) {
        int first = from < to && text[from] == '-' ? from + 1 : from;
        int colon = first;
        while (colon < to && text[colon] != ':') {
            colon++;
        }
        int point = colon + ":mm:ss".length();
        if (colon - first < 2 || colon - first > MAX_HOUR_DIGITS || point > to || text[colon + 3] != ':') {
            return NO_MATCH;
        }
        int hours = digits(text, first, colon);
        int minutes = twoDigits(text, colon + 1);
        int seconds = twoDigits(text, colon + 4);
        long fraction = point == to ? 0 : fraction(text, point, to);
        if ((hours | minutes | seconds) < 0 || fraction < 0 || minutes > 59 || seconds > 59) {
            return NO_MATCH;
        }
        long micros = ((hours * 60L + minutes) * 60 + seconds) * MICROS_PER_SECOND + fraction;
        return first == from ? micros : -micros;
    }

    /** The microseconds of a point and the digits after it, or a negative number. */
    private static long fraction(byte[] text, int point, int to) {
        int count = to - point - 1;
        return text[point] != '.' || count < 1 || count > Temporals.DIGITS
                ? -1
                : digits(text, point + 1, to) * Numerics.powerOfTen(Temporals.DIGITS - count);
    }

    private static long dayOf(int year, int month, int day) {
        if (month < 1
                || month > 12
                || day < 1
                || (day > 28 && day > Month.of(month).length(Year.isLeap(year)))) {
            return NO_MATCH;
        }
        // In years that start in March, the leap day comes last and the lengths of the months repeat every five.
        int months = (year + CYCLES * 400) * 12 + month - 3;
        int years = months / 12;
        int dayOfYear = (153 * (months % 12) + 2) / 5 + day - 1;
        long daysBeforeYear = 365L * years + years / 4 - years / 100 + years / 400;
        return daysBeforeYear + dayOfYear - CYCLES * DAYS_PER_CYCLE - DAYS_FROM_MARCH_OF_YEAR_0_TO_1970;
    }

    /** If either byte is no digit, the result is so far below zero that any year made of it is negative too. */
    private static int twoDigits(byte[] text, int at) {
        int tens = text[at] - '0';
        int ones = text[at + 1] - '0';
        return (char) tens <= 9 && (char) ones <= 9 ? tens * 10 + ones : -100_000;
    }

    /** The value of some digits, or -1 if anything else is among them. */
    private static int digits(byte[] text, int from, int to) {
        int value = 0;
        for (int at = from; at < to; at++) {
            if ((char) (text[at] - '0') > 9) {
                return -1;
            }
            value = value * 10 + text[at] - '0';
        }
        return value;
    }
}
