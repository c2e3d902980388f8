package dev.lockstep.operators.internal.expression;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** Arithmetic on dates, in whole days. */
final class DateFunctions {
    private DateFunctions() {}

    static List<Overload> all() {
        return List.of(
                operator("+", Kind.DATE, Kind.INTEGER, Kind.DATE, DateFunctions::plusDays),
                operator("+", Kind.INTEGER, Kind.DATE, Kind.DATE, (days, date) -> plusDays(date, days)),
                operator("-", Kind.DATE, Kind.INTEGER, Kind.DATE, (date, days) -> plusDays(date, -days)),
                operator("-", Kind.DATE, Kind.DATE, Kind.INTEGER, DateFunctions::daysBetween),
                Overload.total("MIDNIGHT", List.of(Kind.DATE), Kind.TIMESTAMP, Loop.ofLong(DateFunctions::midnight)));
    }

    /** A date as it compares with timestamps. Unlike a cast, this puts a date too late for them just before infinity. */
    private static long midnight(long date) {
        boolean tooLate = Temporals.isFinite(date) && date > Long.MAX_VALUE / Temporals.MICROS_PER_DAY;
        return tooLate ? Temporals.INFINITY - 1 : Temporals.isFinite(date) ? date * Temporals.MICROS_PER_DAY : date;
    }

    private static Overload operator(String symbol, Kind left, Kind right, Kind result, LongBinaryOperator function) {
        return Overload.partial(symbol, List.of(left, right), result, Loop.ofLongs(function));
    }

    private static long plusDays(long date, long days) {
        return Temporals.isFinite(date) ? Temporals.checkDate(date + days) : date;
    }

    private static long daysBetween(long later, long earlier) {
        if (!Temporals.isFinite(later) || !Temporals.isFinite(earlier)) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("cannot subtract infinite dates");
        }
        return later - earlier;
    }
}
