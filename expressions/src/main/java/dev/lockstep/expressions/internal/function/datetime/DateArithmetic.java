package dev.lockstep.expressions.internal.function.datetime;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.DATE;
import static dev.lockstep.expressions.internal.ValueType.DOUBLE;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.INTERVAL;
import static dev.lockstep.expressions.internal.ValueType.TIME;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMP;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMPTZ;

import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.ColumnLoop;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.calendar.Intervals;
import dev.lockstep.expressions.internal.calendar.Timestamps;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The operators on dates, times, timestamps and intervals.  */
public final class DateArithmetic {
    private DateArithmetic() {}

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>(List.of(
                define("+", DATE, INTEGER).returns(DATE, in -> plusDays(in.whole(0), in.whole(1))),
                define("+", INTEGER, DATE).returns(DATE, in -> plusDays(in.whole(1), in.whole(0))),
                define("-", DATE, INTEGER).returns(DATE, in -> plusDays(in.whole(0), -in.whole(1))),
                define("-", DATE, DATE).returns(INTEGER, in -> daysBetween(in.whole(0), in.whole(1))),
                define("+", DATE, TIME)
                        .returns(TIMESTAMP, in -> Timestamps.plusMicros(Temporals.midnight(in.whole(0)), in.whole(1))),
                define("+", TIME, DATE)
                        .returns(TIMESTAMP, in -> Timestamps.plusMicros(Temporals.midnight(in.whole(1)), in.whole(0))),
                define("-", TIME, TIME)
                        .returns(INTERVAL, in -> new Interval(0, 0, in.whole(0) - in.whole(1)))
                        .total(),
                define("+", INTERVAL, INTERVAL).returns(INTERVAL, in -> Intervals.plus(in.interval(0), in.interval(1))),
                define("-", INTERVAL, INTERVAL)
                        .returns(INTERVAL, in -> Intervals.minus(in.interval(0), in.interval(1))),
                define("-", INTERVAL).returns(INTERVAL, in -> Intervals.negate(in.interval(0))),
                define("*", INTERVAL, DOUBLE)
                        .returns(INTERVAL, in -> Intervals.scale(in.interval(0), part -> part * in.real(1))),
                define("*", DOUBLE, INTERVAL)
                        .returns(INTERVAL, in -> Intervals.scale(in.interval(1), part -> part * in.real(0))),
                define("/", INTERVAL, DOUBLE).returns(INTERVAL, in -> divide(in.interval(0), in.real(1))),
                Overload.total(
                        "MIDNIGHT", List.of(Kind.DATE), Kind.TIMESTAMP, ColumnLoop.ofLong(DateArithmetic::midnight))));
        all.addAll(shifts(DATE, TIMESTAMP, (date, span, zone) -> Timestamps.plus(Temporals.midnight(date), span)));
        all.addAll(shifts(TIME, TIME, (time, span, zone) -> Timestamps.timeOfDay(time + span.microsOfLastDay())));
        for (ValueType<Long> stamp : List.of(TIMESTAMP, TIMESTAMPTZ)) {
            all.addAll(shifts(stamp, stamp, Timestamps::plus));
            all.add(define("-", stamp, stamp).returns(INTERVAL, in -> Timestamps.minus(in.whole(0), in.whole(1))));
        }
        return all;
    }

    @FunctionalInterface
    private interface Shift {
        long plus(long moment, Interval span, Zone zone);
    }

    private static List<Overload> shifts(ValueType<Long> moment, ValueType<Long> result, Shift shift) {
        return Stream.of(
                        define("+", moment, INTERVAL)
                                .returns(result, in -> shift.plus(in.whole(0), in.interval(1), in.zoneOf(0))),
                        define("+", INTERVAL, moment)
                                .returns(result, in -> shift.plus(in.whole(1), in.interval(0), in.zoneOf(1))),
                        define("-", moment, INTERVAL)
                                .returns(
                                        result,
                                        in -> shift.plus(in.whole(0), Intervals.negate(in.interval(1)), in.zoneOf(0))))
                .map(overload -> overload.needing(CallLocale.Need.ZONE, DateArithmetic::movesInstantByDays))
                .toList();
    }

    /** Hours and minutes are the same in every zone. */
    public static boolean movesInstantByDays(List<Expression> operands) {
        return operands.stream().map(Expression::type).anyMatch(ZonedText::dependsOnZone)
                && operands.stream()
                        .anyMatch(operand -> operand.type().kind() == Kind.INTERVAL && mayHaveDays(operand));
    }

    private static boolean mayHaveDays(Expression span) {
        if (span instanceof Expression.Literal literal) {
            return literal.value() instanceof byte[] value
                    && (Interval.of(value).months() != 0 || Interval.of(value).days() != 0);
        }
        // A multiple of hours is hours.
        return !(span instanceof Expression.Call call && call.function().name().equals("*"))
                || call.operands().stream()
                        .anyMatch(factor -> factor.type().kind() == Kind.INTERVAL && mayHaveDays(factor));
    }

    /** A date as it compares with timestamps. Unlike a cast, this puts a date too late for them just before infinity. */
    private static long midnight(long date) {
        boolean tooLate = Temporals.isFinite(date) && date > Long.MAX_VALUE / Temporals.MICROS_PER_DAY;
        return tooLate ? Temporals.INFINITY - 1 : Temporals.isFinite(date) ? date * Temporals.MICROS_PER_DAY : date;
    }

    private static long plusDays(long date, long days) {
        return Temporals.isFinite(date) ? Temporals.checkDate(date + days) : date;
    }

    private static int daysBetween(long later, long earlier) {
        if (!Temporals.isFinite(later) || !Temporals.isFinite(earlier)) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("cannot subtract infinite dates");
        }
        return (int) (later - earlier);
    }

    private static Interval divide(Interval span, double divisor) {
        if (divisor == 0) {
            throw FunctionErrors.divisionByZero();
        }
        return Intervals.scale(span, part -> part / divisor);
    }
}
