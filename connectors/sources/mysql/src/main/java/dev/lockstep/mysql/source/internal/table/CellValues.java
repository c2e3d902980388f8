package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Locale;

/**
 * Encodes the values for which the snapshot and the log must give identical bytes, since a table without a key finds
 * its rows by those bytes.
 */
final class CellValues {
    /** What the server holds, but is no value of the column's type. */
    record Undecodable(String text) {}

    private CellValues() {}

    /** The value of an unsigned number, given its 64 bits. */
    static Object unsigned(MySqlColumn column, long bits) {
        return column.isWiderThanLong() ? new BigDecimal(Long.toUnsignedString(bits)) : (Object) bits;
    }

    /** Turns a negative zero into zero, since the snapshot and the log can differ in its sign. */
    static Object floating(double value) {
        return value + 0.0;
    }

    /** @param number counts from 1. A server that is not strict stores 0 for a label that it does not know. */
    static Object label(long number) {
        return number == 0 ? new Undecodable("") : (Object) (number - 1);
    }

    static Object json(String text) {
        try {
            return TextForm.parse(Kind.JSONB, text);
        } catch (LockstepException e) {
            return new Undecodable(text);
        }
    }

    static Object interval(long micros) {
        return new Interval(0, 0, micros).bytes();
    }

    static Object timestamp(LocalDateTime time) {
        return time.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + micros(time.get(ChronoField.NANO_OF_SECOND));
    }

    /** Debezium works out fractions in floating point, and can be a nanosecond short. */
    static long micros(long nanos) {
        return Math.round(nanos / 1000.0);
    }

    /** A date or timestamp from its fields, from the year to the microsecond. A server takes a zero in any, or 30 February. */
    static Object ofFields(MySqlColumn column, int... fields) {
        boolean isDate = column.family() == MySqlTypeFamily.DATE;
        if (fields[0] == 0
                || fields[1] == 0
                || !YearMonth.of(fields[0], fields[1]).isValidDay(fields[2])) {
            String date = String.format(Locale.ROOT, "%04d-%02d-%02d", fields[0], fields[1], fields[2]);
            return new Undecodable(
                    isDate
                            ? date
                            : String.format(
                                    Locale.ROOT,
                                    "%s %02d:%02d:%02d.%06d",
                                    date,
                                    fields[3],
                                    fields[4],
                                    fields[5],
                                    fields[6]));
        }
        LocalDate date = LocalDate.of(fields[0], fields[1], fields[2]);
        return isDate
                ? (Object) date.toEpochDay()
                : timestamp(date.atTime(fields[3], fields[4], fields[5], fields[6] * 1000));
    }
}
