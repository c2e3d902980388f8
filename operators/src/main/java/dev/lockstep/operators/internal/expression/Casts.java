package dev.lockstep.operators.internal.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.Floats;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.block.Block;
import dev.lockstep.operators.internal.block.DecimalBlock;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The conversions that PostgreSQL allows in an explicit cast. */
public final class Casts {
    private static final Map<List<Kind>, Overload> BY_KINDS = new HashMap<>();
    private static final List<Kind> INTEGERS = List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT);
    private static final List<Kind> FLOATS = List.of(Kind.REAL, Kind.DOUBLE);
    private static final List<Kind> TIMESTAMPS = List.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    private static final Loop SAME_LONG = Loop.ofLong(value -> value);

    static {
        for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.TEXT, Kind.OTHER))) {
            total(
                    kind,
                    Kind.TEXT,
                    Loop.ofValue(value -> TextForm.format(kind, value).getBytes(UTF_8)));
            partial(Kind.TEXT, kind, Loop.ofValue(text -> TextForm.parse(kind, new String((byte[]) text, UTF_8))));
        }
        total(Kind.BOOLEAN, Kind.INTEGER, SAME_LONG);
        total(Kind.INTEGER, Kind.BOOLEAN, Loop.ofLong(value -> value == 0 ? 0 : 1));
        for (Kind integer : INTEGERS) {
            for (Kind narrower : INTEGERS.subList(0, INTEGERS.indexOf(integer))) {
                total(narrower, integer, SAME_LONG);
                partial(integer, narrower, Loop.ofLong(narrower::checkRange));
            }
            total(
                    integer,
                    Kind.NUMERIC,
                    Loop.rows((in, out, row) -> ((DecimalBlock) out).set(row, Loop.longs(in[0])[row], 0)));
            total(integer, Kind.REAL, Loop.ofValue(value -> (double) ((Long) value).floatValue()));
            total(integer, Kind.DOUBLE, Loop.ofValue(value -> ((Long) value).doubleValue()));
            partial(Kind.NUMERIC, integer, Loop.ofValue(value -> numericToInteger((Number) value, integer)));
            FLOATS.forEach(from ->
                    partial(from, integer, Loop.ofValue(value -> floatToInteger((Double) value, integer))));
        }
        for (Kind kind : FLOATS) {
            total(kind, Kind.NUMERIC, Loop.ofValue(value -> floatToNumeric((Double) value, kind)));
            partial(
                    Kind.NUMERIC,
                    kind,
                    Loop.ofValue(value -> value instanceof Double ? value : Floats.nearest(kind, value.toString())));
        }
        total(Kind.REAL, Kind.DOUBLE, Loop.ofValue(value -> value));
        partial(Kind.DOUBLE, Kind.REAL, Loop.ofValue(value -> FloatFunctions.multiply(Kind.REAL, (Double) value, 1)));
        for (Kind timestamp : TIMESTAMPS) {
            partial(Kind.DATE, timestamp, Loop.ofLong(Temporals::midnight));
            total(timestamp, Kind.DATE, Loop.ofLong(Temporals::dateOf));
        }
        total(Kind.TIMESTAMP, Kind.TIMESTAMPTZ, SAME_LONG);
        total(Kind.TIMESTAMPTZ, Kind.TIMESTAMP, SAME_LONG);
    }

    private Casts() {}

    public static boolean exists(Kind from, Kind to) {
        return from == to || BY_KINDS.containsKey(List.of(from, to));
    }

    static boolean canFail(Expression operand, Type to) {
        Overload conversion = BY_KINDS.get(List.of(operand.type().kind(), to.kind()));
        return (conversion != null && conversion.canFailOn(List.of(operand)))
                || (to.kind() == Kind.NUMERIC && to.precision() != Type.UNLIMITED);
    }

    static Block apply(Block values, Kind from, Type to, int size) {
        Overload conversion = BY_KINDS.get(List.of(from, to.kind()));
        Block converted = conversion == null ? values : conversion.apply(new Block[] {values}, size);
        return to.precision() == Type.UNLIMITED
                ? converted
                : Loop.ofValue(to::fit).apply(new Block[] {converted}, to.layout(), size);
    }

    private static void total(Kind from, Kind to, Loop loop) {
        BY_KINDS.put(List.of(from, to), Overload.total("cast", List.of(from), to, loop));
    }

    private static void partial(Kind from, Kind to, Loop loop) {
        BY_KINDS.put(List.of(from, to), Overload.partial("cast", List.of(from), to, loop));
    }

    private static long numericToInteger(Number value, Kind to) {
        if (value instanceof BigDecimal exact) {
            BigInteger rounded = exact.setScale(0, RoundingMode.HALF_UP).unscaledValue();
            if (rounded.bitLength() < Long.SIZE) {
                return to.checkRange(rounded.longValue());
            }
        }
        throw to.outOfRange();
    }

    private static long floatToInteger(double value, Kind to) {
        double rounded = Math.rint(value);
        if (rounded >= -0x1p63 && rounded < 0x1p63) {
            return to.checkRange((long) rounded);
        }
        throw to.outOfRange();
    }

    /** Keeps only the digits that every float of the kind is sure to have. */
    private static Number floatToNumeric(double value, Kind from) {
        if (!Double.isFinite(value)) {
            return value;
        }
        MathContext digits = new MathContext(from == Kind.REAL ? 6 : 15, RoundingMode.HALF_EVEN);
        return Numerics.checked(new BigDecimal(value).round(digits).stripTrailingZeros());
    }
}
