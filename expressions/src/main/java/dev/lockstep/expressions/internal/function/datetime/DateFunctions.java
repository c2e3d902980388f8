package dev.lockstep.expressions.internal.function.datetime;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.BOOLEAN;
import static dev.lockstep.expressions.internal.ValueType.DATE;
import static dev.lockstep.expressions.internal.ValueType.DOUBLE;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.INTERVAL;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.TIME;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMP;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMPTZ;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.calendar.Intervals;
import dev.lockstep.expressions.internal.calendar.Timestamps;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import java.util.ArrayList;
import java.util.List;

/** Builds dates, times and intervals, relates them, and moves them between time zones. */
public final class DateFunctions {
    private DateFunctions() {}

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>(List.of(
                define("make_date", INTEGER, INTEGER, INTEGER).returns(DATE, DateFunctions::makeDate),
                define("make_time", INTEGER, INTEGER, DOUBLE)
                        .returns(TIME, in -> Timestamps.makeTime(in.integer(0), in.integer(1), in.real(2))),
                define("make_timestamp", INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, DOUBLE)
                        .returns(TIMESTAMP, DateFunctions::makeTimestamp),
                define("make_timestamptz", INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, DOUBLE, TEXT)
                        .withDefaults("UTC")
                        .returns(
                                TIMESTAMPTZ,
                                in -> in.parsed(6, Zone.class, Zone::asInTimestamp)
                                        .toInstant(makeTimestamp(in)))
                        .checking(in -> Zone.asInTimestamp(in.text(6)), 6),
                define("make_interval", INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, DOUBLE)
                        .withDefaults("0", "0", "0", "0", "0", "0", "0")
                        .returns(INTERVAL, DateFunctions::makeInterval),
                define("to_timestamp", DOUBLE).returns(TIMESTAMPTZ, in -> Timestamps.ofEpochSeconds(in.real(0))),
                define("justify_hours", INTERVAL).returns(INTERVAL, in -> Intervals.justifyHours(in.interval(0))),
                define("justify_days", INTERVAL).returns(INTERVAL, in -> Intervals.justifyDays(in.interval(0))),
                define("justify_interval", INTERVAL).returns(INTERVAL, in -> Intervals.justify(in.interval(0))),
                define("isfinite", DATE)
                        .returns(BOOLEAN, in -> Temporals.isFinite(in.whole(0)))
                        .total(),
                define("isfinite", INTERVAL).returns(BOOLEAN, in -> true).total(),
                define("timezone", TEXT, TIMESTAMPTZ)
                        .returns(TIMESTAMP, in -> zone(in, 0).toLocal(in.whole(1)))
                        .checking(in -> zone(in, 0), 0),
                define("timezone", TEXT, TIMESTAMP)
                        .returns(TIMESTAMPTZ, in -> zone(in, 0).toInstant(in.whole(1)))
                        .checking(in -> zone(in, 0), 0),
                define("timezone", INTERVAL, TIMESTAMPTZ)
                        .returns(TIMESTAMP, in -> Zone.of(in.interval(0)).toLocal(in.whole(1))),
                define("timezone", INTERVAL, TIMESTAMP)
                        .returns(TIMESTAMPTZ, in -> Zone.of(in.interval(0)).toInstant(in.whole(1)))));
        for (ValueType<Long> stamp : List.of(TIMESTAMP, TIMESTAMPTZ)) {
            all.add(define("isfinite", stamp)
                    .returns(BOOLEAN, in -> Temporals.isFinite(in.whole(0)))
                    .total());
            all.add(define("age", stamp, stamp)
                    .returns(INTERVAL, in -> Timestamps.age(in.whole(0), in.whole(1), in.zoneOf(0)))
                    .needing(CallLocale.Need.ZONE, operands -> stamp.equals(TIMESTAMPTZ)));
            all.add(define("date_bin", INTERVAL, stamp, stamp)
                    .returns(stamp, in -> Timestamps.bin(in.interval(0), in.whole(1), in.whole(2))));
        }
        for (ValueType<Long> start : List.of(TIME, TIMESTAMP, TIMESTAMPTZ)) {
            for (ValueType<?> end : List.of(start, INTERVAL)) {
                for (ValueType<?> otherEnd : List.of(start, INTERVAL)) {
                    all.add(define("overlaps", start, end, start, otherEnd)
                            .returns(BOOLEAN.orNull(), in -> Timestamps.overlap(knownEnds(in, 0), knownEnds(in, 2)))
                            .seeingNulls()
                            .needing(CallLocale.Need.ZONE, DateArithmetic::movesInstantByDays));
                }
            }
        }
        return all;
    }

    static Zone zone(Arguments in, int index) {
        return in.parsed(index, Zone.class, Zone::named);
    }

    private static long makeDate(Arguments in) {
        return Timestamps.makeDate(in.integer(0), in.integer(1), in.integer(2));
    }

    private static long makeTimestamp(Arguments in) {
        return Timestamps.plusMicros(
                Temporals.midnight(makeDate(in)), Timestamps.makeTime(in.integer(3), in.integer(4), in.real(5)));
    }

    private static Interval makeInterval(Arguments in) {
        return Intervals.make(
                12 * in.whole(0) + in.whole(1),
                7 * in.whole(2) + in.whole(3),
                60 * in.whole(4) + in.whole(5),
                in.real(6));
    }

    /** The ends of a period that are not null. It is given by both, or by its start and its length. */
    private static List<Long> knownEnds(Arguments in, int start) {
        int end = start + 1;
        List<Long> ends = new ArrayList<>();
        if (!in.isNull(start)) {
            ends.add(in.whole(start));
        }
        if (!in.isNull(end) && in.type(end).kind() != Kind.INTERVAL) {
            ends.add(in.whole(end));
        } else if (!in.isNull(end) && !in.isNull(start)) {
            ends.add(
                    in.type(start).kind() == Kind.TIME
                            ? Timestamps.timeOfDay(
                                    in.whole(start) + in.interval(end).microsOfLastDay())
                            : Timestamps.plus(in.whole(start), in.interval(end), in.zoneOf(start)));
        }
        return ends;
    }
}
