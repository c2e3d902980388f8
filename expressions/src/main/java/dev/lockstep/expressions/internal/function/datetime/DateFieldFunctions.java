package dev.lockstep.expressions.internal.function.datetime;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.DOUBLE;
import static dev.lockstep.expressions.internal.ValueType.INTERVAL;
import static dev.lockstep.expressions.internal.ValueType.NUMERIC;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMP;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMPTZ;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.calendar.DateField;
import dev.lockstep.expressions.internal.calendar.Extraction;
import dev.lockstep.expressions.internal.calendar.Timestamps;
import dev.lockstep.expressions.internal.calendar.Truncation;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.expressions.internal.function.number.Decimals;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** {@code extract}, {@code date_part} and {@code date_trunc}, whose first argument names a field. */
public final class DateFieldFunctions {
    private static final BigDecimal MICROS_PER_DAY = BigDecimal.valueOf(Temporals.MICROS_PER_DAY);

    private DateFieldFunctions() {}

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>();
        for (Kind kind : List.of(Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.INTERVAL)) {
            ValueType<Object> source = ValueType.stored(kind);
            Function<Arguments, DateField> exact = field(kind, any -> true);
            all.add(define("extract", TEXT, source)
                    .returns(NUMERIC.orNull(), in -> extract(exact.apply(in), kind, in))
                    .checking(exact, 0)
                    .needing(CallLocale.Need.ZONE, DateFieldFunctions::readsClocks)
                    .total());
            // To date_part, a date is its midnight.
            Function<Arguments, DateField> rough = field(kind == Kind.DATE ? Kind.TIMESTAMP : kind, any -> true);
            all.add(define("date_part", TEXT, source)
                    .returns(DOUBLE.orNull(), in -> part(rough.apply(in), kind, in))
                    .checking(rough, 0)
                    .needing(CallLocale.Need.ZONE, DateFieldFunctions::readsClocks)
                    .total());
        }
        Function<Arguments, DateField> unit = field(Kind.TIMESTAMP, DateField::isUnit);
        Function<Arguments, DateField> unitOfSpan = field(Kind.INTERVAL, DateField::isUnit);
        for (ValueType<Long> stamp : List.of(TIMESTAMP, TIMESTAMPTZ)) {
            all.add(define("date_trunc", TEXT, stamp)
                    .returns(
                            stamp,
                            in -> in.zoneOf(1).showsUtc()
                                    ? Truncation.of(unit.apply(in), in.whole(1))
                                    : Truncation.of(unit.apply(in), in.whole(1), in.zoneOf(1)))
                    .needing(CallLocale.Need.ZONE, DateFieldFunctions::readsClocks)
                    .checking(unit, 0));
        }
        all.add(define("date_trunc", TEXT, TIMESTAMPTZ, TEXT)
                .returns(TIMESTAMPTZ, in -> Truncation.of(unit.apply(in), in.whole(1), DateFunctions.zone(in, 2)))
                .checking(unit, 0)
                .checking(in -> DateFunctions.zone(in, 2), 2));
        all.add(define("date_trunc", TEXT, INTERVAL)
                .returns(INTERVAL, in -> Truncation.of(unitOfSpan.apply(in), in.interval(1)))
                .checking(unitOfSpan, 0)
                .total());
        return all;
    }

    private static boolean readsClocks(List<Expression> operands) {
        boolean isEpoch = operands.get(0) instanceof Expression.Literal name
                && name.value() instanceof byte[] text
                && new String(text, UTF_8).equalsIgnoreCase("epoch");
        return ZonedText.dependsOnZone(operands.get(1).type()) && !isEpoch;
    }

    private static Function<Arguments, DateField> field(Kind kind, Predicate<DateField> isUsable) {
        Function<String, DateField> parser = name -> {
            DateField field = DateField.named(name);
            if (!DateField.of(kind).contains(field) || !isUsable.test(field)) {
                throw FunctionErrors.invalid(
                        "unit \"" + name + "\" does not apply to type " + kind.sqlName() + " here");
            }
            return field;
        };
        return in -> in.parsed(0, DateField.class, parser);
    }

    private static Optional<Number> extract(DateField field, Kind kind, Arguments in) {
        if (kind == Kind.INTERVAL || kind == Kind.TIME) {
            return Optional.of(
                    kind == Kind.TIME
                            ? Extraction.ofTime(field, in.whole(1))
                            : Extraction.ofInterval(field, in.interval(1)));
        }
        long moment = in.whole(1);
        if (!Temporals.isFinite(moment)) {
            return Extraction.ofInfinity(field, moment);
        } else if (kind == Kind.DATE) {
            return Optional.of(Extraction.ofDate(field, moment));
        }
        BigDecimal value = Extraction.ofInstant(field, moment, in.zoneOf(1));
        return Optional.of(
                field == DateField.JULIAN
                        ? Decimals.add(
                                value,
                                Decimals.divide(
                                        BigDecimal.valueOf(Timestamps.timeOfDay(
                                                in.zoneOf(1).toLocalUnchecked(moment))),
                                        MICROS_PER_DAY))
                        : value);
    }

    private static Optional<Double> part(DateField field, Kind kind, Arguments in) {
        if (kind == Kind.INTERVAL && field == DateField.EPOCH) {
            return Optional.of(Extraction.epochAsDouble(in.interval(1)));
        }
        return extract(field, kind, in)
                .map(value -> value instanceof BigDecimal exact && field != DateField.JULIAN
                        ? Extraction.asDouble(field, exact)
                        : value.doubleValue());
    }
}
