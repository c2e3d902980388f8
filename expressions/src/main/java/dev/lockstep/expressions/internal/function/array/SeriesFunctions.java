package dev.lockstep.expressions.internal.function.array;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.ANYARRAY;
import static dev.lockstep.expressions.internal.ValueType.BIGINT;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.INTERVAL;
import static dev.lockstep.expressions.internal.ValueType.NUMERIC;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMP;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMPTZ;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.calendar.Timestamps;
import dev.lockstep.expressions.internal.function.datetime.DateArithmetic;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** The rows of {@code generate_series} and {@code generate_subscripts}, as arrays. */
public final class SeriesFunctions {
    /** A series is held whole, for each row of a batch. */
    private static final int MAX_LENGTH = 100_000;

    private static final String NAME = Signature.asArray("generate_series");

    private SeriesFunctions() {}

    public static List<Overload> all() {
        return List.of(
                define(NAME, INTEGER, INTEGER, INTEGER)
                        .withDefaults("1")
                        .returns(ValueType.arrayOf(Kind.INTEGER), SeriesFunctions::integers),
                define(NAME, BIGINT, BIGINT, BIGINT)
                        .withDefaults("1")
                        .returns(ValueType.arrayOf(Kind.BIGINT), SeriesFunctions::integers),
                define(NAME, NUMERIC, NUMERIC, NUMERIC)
                        .withDefaults("1")
                        .returns(ValueType.arrayOf(Kind.NUMERIC), SeriesFunctions::decimals),
                define(NAME, TIMESTAMP, TIMESTAMP, INTERVAL)
                        .returns(ValueType.arrayOf(Kind.TIMESTAMP), SeriesFunctions::timestamps),
                define(NAME, TIMESTAMPTZ, TIMESTAMPTZ, INTERVAL)
                        .returns(ValueType.arrayOf(Kind.TIMESTAMPTZ), SeriesFunctions::timestamps)
                        .needing(CallLocale.Need.ZONE, DateArithmetic::movesInstantByDays),
                define(Signature.asArray("generate_subscripts"), ANYARRAY, INTEGER)
                        .returns(
                                ValueType.arrayOf(Kind.INTEGER),
                                in -> LongStream.rangeClosed(
                                                1,
                                                in.integer(1) == 1
                                                        ? in.elements(0).size()
                                                        : 0)
                                        .boxed()
                                        .toList())
                        .total());
    }

    private static List<Long> integers(Arguments in) {
        BigInteger step = BigInteger.valueOf(in.whole(2));
        return series(BigInteger.valueOf(in.whole(0)), BigInteger.valueOf(in.whole(1)), step.signum(), step::add)
                .stream()
                .map(BigInteger::longValueExact)
                .toList();
    }

    private static List<BigDecimal> decimals(Arguments in) {
        if (in.value(0) instanceof BigDecimal first
                && in.value(1) instanceof BigDecimal last
                && in.value(2) instanceof BigDecimal step) {
            return series(first, last, step.signum(), step::add);
        }
        throw FunctionErrors.invalid("the bounds and the step of a series must be finite");
    }

    private static List<Long> timestamps(Arguments in) {
        Interval step = in.interval(2);
        int direction = Long.signum(step.wholeDays() == 0 ? step.microsOfLastDay() : step.wholeDays());
        return series(in.whole(0), in.whole(1), direction, moment -> Timestamps.plus(moment, step, in.zoneOf(0)));
    }

    private static <T extends Comparable<T>> List<T> series(T first, T last, int direction, UnaryOperator<T> next) {
        if (direction == 0) {
            throw FunctionErrors.invalid("the step of a series cannot be zero");
        }
        List<T> values = new ArrayList<>();
        for (T value = first; Integer.signum(value.compareTo(last)) != direction; value = next.apply(value)) {
            if (values.size() == MAX_LENGTH) {
                throw ErrorCode.VALUE_OUT_OF_RANGE.error("a series may have at most " + MAX_LENGTH + " values");
            }
            values.add(value);
        }
        return values;
    }
}
