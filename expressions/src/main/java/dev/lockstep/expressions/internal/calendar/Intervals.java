package dev.lockstep.expressions.internal.calendar;

import static dev.lockstep.format.internal.type.Interval.DAYS_PER_MONTH;
import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_DAY;
import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_SECOND;

import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;

/** Arithmetic on intervals, whose months, days and time stay apart unless a function says otherwise. */
public final class Intervals {
    private static final int SECONDS_PER_DAY = 86_400;

    private Intervals() {}

    public static Interval plus(Interval a, Interval b) {
        return exactly(() -> of(
                (long) a.months() + b.months(), (long) a.days() + b.days(), 0, Math.addExact(a.micros(), b.micros())));
    }

    public static Interval minus(Interval a, Interval b) {
        return exactly(() -> of(
                (long) a.months() - b.months(),
                (long) a.days() - b.days(),
                0,
                Math.subtractExact(a.micros(), b.micros())));
    }

    public static Interval negate(Interval span) {
        return minus(new Interval(0, 0, 0), span);
    }

    /** Multiplies or divides. A fraction of a month becomes days, and a fraction of a day becomes time. */
    public static Interval scale(Interval span, DoubleUnaryOperator scaling) {
        double months = scaling.applyAsDouble(span.months());
        double days = scaling.applyAsDouble(span.days());
        double spilledDays = sixDecimals((months - wholePart(months)) * DAYS_PER_MONTH);
        double seconds = sixDecimals((days - wholePart(days) + spilledDays - wholePart(spilledDays)) * SECONDS_PER_DAY);
        long carriedDays = wholePart(seconds / SECONDS_PER_DAY);
        double spilledMicros = (seconds - (double) (carriedDays * SECONDS_PER_DAY)) * MICROS_PER_SECOND;
        long micros = wholePart(Math.rint(scaling.applyAsDouble((double) span.micros()) + spilledMicros));
        return of(wholePart(months), wholePart(days) + wholePart(spilledDays) + carriedDays, 0, micros);
    }

    public static Interval make(long months, long days, long minutes, double seconds) {
        long micros = wholePart(Math.rint(seconds * MICROS_PER_SECOND));
        return exactly(() ->
                of(months, days, 0, Math.addExact(Math.multiplyExact(minutes, Timestamps.MICROS_PER_MINUTE), micros)));
    }

    /** Turns each 24 hours into a day, and gives days and time one sign. */
    public static Interval justifyHours(Interval span) {
        long[] parts = carry(span.days(), span.micros(), MICROS_PER_DAY);
        return of(span.months(), parts[0], 0, parts[1]);
    }

    /** Turns each 30 days into a month, and gives months and days one sign. */
    public static Interval justifyDays(Interval span) {
        long[] parts = carry(span.months(), span.days(), DAYS_PER_MONTH);
        return of(parts[0], parts[1], 0, span.micros());
    }

    public static Interval justify(Interval span) {
        long[] parts = carry((long) span.months() * DAYS_PER_MONTH + span.days(), span.micros(), MICROS_PER_DAY);
        return of(parts[0] / DAYS_PER_MONTH, parts[0] % DAYS_PER_MONTH, 0, parts[1]);
    }

    /** The same total as large and small units, with as many large ones as fit. */
    private static long[] carry(long large, long small, long smallPerLarge) {
        long whole = large + small / smallPerLarge;
        long rest = small % smallPerLarge;
        int borrowed = Long.signum(whole) * Long.signum(rest) < 0 ? Long.signum(whole) : 0;
        return new long[] {whole - borrowed, rest + borrowed * smallPerLarge};
    }

    /** An interval whose time also holds so many days of 24 hours. */
    static Interval of(long months, long days, long daysAsTime, long micros) {
        return exactly(() -> new Interval(
                Math.toIntExact(months),
                Math.toIntExact(days),
                Math.addExact(Math.multiplyExact(daysAsTime, MICROS_PER_DAY), micros)));
    }

    private static Interval exactly(Supplier<Interval> computation) {
        try {
            return computation.get();
        } catch (ArithmeticException overflow) {
            throw Kind.INTERVAL.outOfRange();
        }
    }

    private static long wholePart(double value) {
        if (value >= -0x1p63 && value < 0x1p63) {
            return (long) value;
        }
        throw Kind.INTERVAL.outOfRange();
    }

    private static double sixDecimals(double value) {
        return Math.rint(value * 1e6) / 1e6;
    }
}
