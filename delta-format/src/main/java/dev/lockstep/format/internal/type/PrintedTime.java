package dev.lockstep.format.internal.type;

import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_DAY;
import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_SECOND;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.OptionalLong;

/** The form in which a database prints nearly all of its dates and timestamps, which needs no regular expression. */
final class PrintedTime {
    private static final String LONGEST = "0000-00-00 00:00:00.000000";
    private static final int DATE_END = LONGEST.indexOf(' ');
    private static final int SECONDS_END = LONGEST.indexOf('.');
    private static final String UTC = "+00";

    private PrintedTime() {}

    /** Microseconds from 1970. It is empty for any other form, and for any field out of its usual range. */
    static OptionalLong read(String text) {
        int end = text.length() > SECONDS_END && text.endsWith(UTC) ? text.length() - UTC.length() : text.length();
        if (!hasForm(text, end)) {
            return OptionalLong.empty();
        }
        int year = number(text, 0, 4);
        int month = number(text, 5, 7);
        int day = number(text, 8, DATE_END);
        if (year == 0
                || month == 0
                || month > 12
                || day == 0
                || day > Month.of(month).length(Year.isLeap(year))) {
            return OptionalLong.empty();
        }
        long midnight = LocalDate.of(year, month, day).toEpochDay() * MICROS_PER_DAY;
        if (end == DATE_END) {
            return OptionalLong.of(midnight);
        }
        int hour = number(text, 11, 13);
        int minute = number(text, 14, 16);
        int second = number(text, 17, SECONDS_END);
        long fraction = number(text, SECONDS_END + 1, end) * Numerics.powerOfTen(LONGEST.length() - end);
        return hour > 23 || minute > 59 || second > 59
                ? OptionalLong.empty()
                : OptionalLong.of(midnight + ((hour * 60L + minute) * 60 + second) * MICROS_PER_SECOND + fraction);
    }

    private static boolean hasForm(String text, int end) {
        boolean fits = end == DATE_END || end == SECONDS_END || (end > SECONDS_END + 1 && end <= LONGEST.length());
        for (int at = 0; fits && at < end; at++) {
            char found = text.charAt(at);
            fits = LONGEST.charAt(at) == (found >= '0' && found <= '9' ? '0' : found);
        }
        return fits;
    }

    private static int number(String text, int from, int to) {
        int value = 0;
        for (int at = from; at < to; at++) {
            value = value * 10 + text.charAt(at) - '0';
        }
        return value;
    }
}
