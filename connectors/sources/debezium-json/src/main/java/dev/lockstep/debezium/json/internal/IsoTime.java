package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.Map;

/** Dates and timestamps that come as text. Debezium's own forms are read here, and others as PostgreSQL reads them. */
final class IsoTime {
    private static final long UNUSUAL = Long.MIN_VALUE;
    private static final int MAX_YEAR_DIGITS = 7;
    private static final int FRACTION_DIGITS = 6;

    /** What {@code time.precision.mode=isostring} makes of the infinite dates and timestamps. */
    private static final Map<String, Long> INFINITIES = Map.of(
            "+5877611-06-21Z", Temporals.INFINITY,
            "-5877611-06-22Z", Temporals.MINUS_INFINITY,
            "+292278994-08-16T23:00:00Z", Temporals.INFINITY,
            "-292275055-05-16T23:00:00Z", Temporals.MINUS_INFINITY);

    private IsoTime() {}

    /** Reads {@code [+-]yyyy-mm-dd[Thh:mm:ss[.ffffff]][Z]} byte by byte. */
    static long parse(Span text, Type type) {
        int yearStart = text.at(0) == '+' || text.at(0) == '-' ? 1 : 0;
        Long infinity = yearStart == 0 ? null : INFINITIES.get(text.toString());
        if (infinity != null) {
            return infinity;
        }
        int yearEnd = yearStart;
        while (text.isDigitAt(yearEnd)) {
            yearEnd++;
        }
        long day = day(text, yearStart, yearEnd);
        int dateEnd = yearEnd + "-mm-dd".length();
        int end = text.length() > 0 && text.at(text.length() - 1) == 'Z' ? text.length() - 1 : text.length();
        long time = dateEnd == end ? 0 : timeOfDay(text, dateEnd, end);
        if (day == UNUSUAL || time == UNUSUAL) {
            return parseUnusual(text.toString(), type);
        }
        return type.kind() == Kind.DATE
                ? Temporals.checkDate(day)
                : EpochTime.timestamp(Temporals.midnight(day) + time, type);
    }

    private static long day(Span text, int yearStart, int yearEnd) {
        int yearDigits = yearEnd - yearStart;
        if (yearDigits < 4 || yearDigits > MAX_YEAR_DIGITS || text.at(yearEnd) != '-' || text.at(yearEnd + 3) != '-') {
            return UNUSUAL;
        }
        int year = digits(text, yearStart, yearDigits) * (text.at(0) == '-' ? -1 : 1);
        int month = digits(text, yearEnd + 1, 2);
        int day = digits(text, yearEnd + 4, 2);
        if (month < 1
                || month > 12
                || day < 1
                || (day > 28 && day > Month.of(month).length(Year.isLeap(year)))) {
            return UNUSUAL;
        }
        return LocalDate.of(year, month, day).toEpochDay();
    }

    private static long timeOfDay(Span text, int at, int end) {
        int hour = digits(text, at + 1, 2);
        int minute = digits(text, at + 4, 2);
        int second = digits(text, at + 7, 2);
        boolean separated = text.at(at) == 'T' && text.at(at + 3) == ':' && text.at(at + 6) == ':';
        if (!separated || (hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) {
            return UNUSUAL;
        }
        long micros = ((hour * 60L + minute) * 60 + second) * Temporals.MICROS_PER_SECOND;
        int point = at + "Thh:mm:ss".length();
        if (point == end) {
            return micros;
        }
        int count = end - point - 1;
        boolean hasFraction = text.at(point) == '.' && count >= 1 && count <= FRACTION_DIGITS;
        int fraction = hasFraction ? digits(text, point + 1, count) : -1;
        return fraction < 0 ? UNUSUAL : micros + fraction * Numerics.powerOfTen(FRACTION_DIGITS - count);
    }

    /** The value of so many digits, or -1 if something else is there. */
    private static int digits(Span text, int from, int count) {
        int value = 0;
        for (int i = from; i < from + count; i++) {
            if (!text.isDigitAt(i)) {
                return -1;
            }
            value = value * 10 + text.at(i) - '0';
        }
        return value;
    }

    private static long parseUnusual(String text, Type type) {
        Object value = TextForm.parse(type.kind(), text);
        if (type.kind() == Kind.TIMESTAMP && !value.equals(TextForm.parse(Kind.TIMESTAMPTZ, text))) {
            throw ErrorCode.VALUE_INVALID.error(
                    '"' + text + "\" has an offset from UTC, which " + type + " would drop; declare it timestamptz");
        }
        return (Long) type.fit(value);
    }
}
