package dev.lockstep.expressions.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.DecimalBlock;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Characters;
import dev.lockstep.format.internal.type.Floats;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The conversions that PostgreSQL allows in an explicit cast. */
public final class Casts {
    private static final Map<List<Kind>, Conversion> BY_KINDS = new HashMap<>();
    private static final List<Kind> INTEGERS = List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT);
    private static final List<Kind> FLOATS = List.of(Kind.REAL, Kind.DOUBLE);
    private static final List<Kind> TIMESTAMPS = List.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    private static final ColumnLoop SAME_LONG = ColumnLoop.ofLong(value -> value);

    static {
        total(Kind.CHAR, Kind.TEXT, ColumnLoop.ofValue(text -> Characters.unpadded((byte[]) text)));
        total(Kind.BOOLEAN, Kind.INTEGER, SAME_LONG);
        total(Kind.INTEGER, Kind.BOOLEAN, ColumnLoop.ofLong(value -> value == 0 ? 0 : 1));
        for (Kind integer : INTEGERS) {
            for (Kind narrower : INTEGERS.subList(0, INTEGERS.indexOf(integer))) {
                total(narrower, integer, SAME_LONG);
                partial(integer, narrower, ColumnLoop.ofLong(narrower::checkRange));
            }
            total(
                    integer,
                    Kind.NUMERIC,
                    ColumnLoop.rows((in, out, row) -> ((DecimalBlock) out).set(row, ColumnLoop.longs(in[0])[row], 0)));
            total(integer, Kind.REAL, ColumnLoop.ofValue(value -> (double) ((Long) value).floatValue()));
            total(integer, Kind.DOUBLE, ColumnLoop.ofValue(value -> ((Long) value).doubleValue()));
            partial(Kind.NUMERIC, integer, ColumnLoop.ofValue(value -> numericToInteger((Number) value, integer)));
            FLOATS.forEach(from ->
                    partial(from, integer, ColumnLoop.ofValue(value -> floatToInteger((Double) value, integer))));
        }
        for (Kind kind : FLOATS) {
            total(kind, Kind.NUMERIC, ColumnLoop.ofValue(value -> floatToNumeric((Double) value, kind)));
            partial(
                    Kind.NUMERIC,
                    kind,
                    ColumnLoop.ofValue(
                            value -> value instanceof Double ? value : Floats.nearest(kind, value.toString())));
        }
        total(Kind.REAL, Kind.DOUBLE, ColumnLoop.ofValue(value -> value));
        partial(Kind.DOUBLE, Kind.REAL, ColumnLoop.ofValue(value -> toReal((Double) value)));
        for (Kind timestamp : TIMESTAMPS) {
            partial(Kind.DATE, timestamp, ColumnLoop.ofLong(Temporals::midnight));
            total(timestamp, Kind.DATE, ColumnLoop.ofLong(Temporals::dateOf));
            total(timestamp, Kind.TIME, ColumnLoop.rows(Casts::timeOfDay));
        }
        total(Kind.TIMESTAMP, Kind.TIMESTAMPTZ, SAME_LONG);
        total(Kind.TIMESTAMPTZ, Kind.TIMESTAMP, SAME_LONG);
        total(Kind.TIME, Kind.INTERVAL, ColumnLoop.ofValue(time -> new Interval(0, 0, (Long) time).bytes()));
        total(
                Kind.INTERVAL,
                Kind.TIME,
                ColumnLoop.ofValue(span -> Interval.of((byte[]) span).microsOfLastDay()));

        total(Kind.JSONB, Kind.JSON, ColumnLoop.ofValue(value -> value));
        partial(Kind.JSON, Kind.JSONB, ColumnLoop.ofValue(value -> Jsonb.of(Type.of(Kind.JSON), value)));
        for (Kind kind : Kind.values()) {
            if (kind.isNumber() || kind == Kind.BOOLEAN) {
                partial(Kind.JSONB, kind, ColumnLoop.ofValue(value -> fromJsonb((byte[]) value, kind)));
            }
        }
    }

    private Casts() {}

    public static boolean exists(Type from, Type to) {
        return from.plain().equals(to.plain()) || conversion(from, to, Zone.UTC) != null;
    }

    /** Whether a value that is not null can become null, as an infinite timestamp does when it is cast to a time. */
    public static boolean canGiveNull(Type from, Type to) {
        return TIMESTAMPS.contains(from.kind()) && to.kind() == Kind.TIME;
    }

    public static boolean dependsOnZone(Type from, Type to) {
        return ZonedText.dependsOnZone(from) != ZonedText.dependsOnZone(to);
    }

    static boolean canFail(Expression operand, Type to) {
        Conversion conversion = conversion(operand.type(), to, Zone.UTC);
        Kind fitted = to.scalar().kind();
        return (conversion != null && conversion.canFail())
                || ((fitted == Kind.NUMERIC || fitted == Kind.INTERVAL) && to.precision() != Type.UNLIMITED);
    }

    static Block apply(Block values, Type from, Type to, Zone zone, int size) {
        Conversion conversion = conversion(from, to, zone);
        Block converted =
                conversion == null ? values : conversion.loop().apply(new Block[] {values}, to.layout(), size);
        return to.precision() == Type.UNLIMITED
                ? converted
                : ColumnLoop.ofValue(to::fit).apply(new Block[] {converted}, to.layout(), size);
    }

    private record Conversion(ColumnLoop loop, boolean canFail) {}

    /**
     * The loop that converts between two types, or null if none is needed or none exists. Any type converts from and to
     * strings through its text form.
     */
    private static @Nullable Conversion conversion(Type from, Type to, Zone zone) {
        Type plain = to.plain();
        Conversion listed = BY_KINDS.get(List.of(from.kind(), to.kind()));
        if (listed != null || from.plain().equals(plain) || from.kind() == Kind.OTHER || to.kind() == Kind.OTHER) {
            return listed == null || zone.showsUtc() || !dependsOnZone(from, to) ? listed : zoned(listed, from, zone);
        } else if (to.kind().isString()) {
            return new Conversion(
                    ColumnLoop.ofValue(
                            value -> ZonedText.format(from, value, zone).getBytes(UTF_8)),
                    false);
        } else if (from.kind().isString()) {
            return new Conversion(
                    ColumnLoop.ofValue(text -> ZonedText.parse(plain, new String((byte[]) text, UTF_8), () -> zone)),
                    true);
        }
        Conversion each = from.kind() == Kind.ARRAY && to.kind() == Kind.ARRAY
                ? conversion(from.element(), to.element(), zone)
                : null;
        return each == null
                ? null
                : new Conversion(
                        ColumnLoop.ofValue(array -> ArrayValues.map(
                                (byte[]) array,
                                to.element(),
                                element -> convert(element, from.element(), to.element(), each))),
                        each.canFail());
    }

    /** A cast from or to timestamptz, which goes through the local time in a zone. */
    private static Conversion zoned(Conversion inUtc, Type from, Zone zone) {
        boolean fromInstant = ZonedText.dependsOnZone(from);
        ColumnLoop first = fromInstant ? ColumnLoop.ofLong(zone::toLocalUnchecked) : inUtc.loop();
        ColumnLoop second = fromInstant ? inUtc.loop() : ColumnLoop.ofLong(zone::toInstantUnchecked);
        return new Conversion(
                (in, out, size) -> {
                    Block local = first.apply(in, Layout.LONG, size);
                    out.inheritGaps(local, size);
                    second.fill(new Block[] {local}, out, size);
                },
                inUtc.canFail());
    }

    private static @Nullable Object convert(Object value, Type from, Type to, Conversion conversion) {
        Block one = Block.of(from.layout(), 1);
        one.set(0, value);
        Block result = conversion.loop().apply(new Block[] {one}, to.layout(), 1);
        LockstepException error = result.error(0);
        if (error != null) {
            throw error;
        }
        return result.isNull(0) ? null : result.get(0);
    }

    private static void timeOfDay(Block[] in, Block out, int row) {
        long timestamp = ColumnLoop.longs(in[0])[row];
        if (Temporals.isFinite(timestamp)) {
            ColumnLoop.longs(out)[row] = Math.floorMod(timestamp, Temporals.MICROS_PER_DAY);
        } else {
            out.setNull(row);
        }
    }

    private static Object fromJsonb(byte[] value, Kind to) {
        Jsonb.Shape shape = Jsonb.shape(value);
        if (shape != (to == Kind.BOOLEAN ? Jsonb.Shape.BOOLEAN : Jsonb.Shape.NUMBER)) {
            throw ErrorCode.VALUE_INVALID.error("cannot cast jsonb " + shape.sqlName() + " to type " + to.sqlName());
        }
        return to.isInteger()
                ? numericToInteger(Jsonb.decimal(value), to)
                : TextForm.parse(to, new String(value, UTF_8));
    }

    private static void total(Kind from, Kind to, ColumnLoop loop) {
        BY_KINDS.put(List.of(from, to), new Conversion(loop, false));
    }

    private static void partial(Kind from, Kind to, ColumnLoop loop) {
        BY_KINDS.put(List.of(from, to), new Conversion(loop, true));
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

    /** As in PostgreSQL, a value that would become infinite or zero is out of range. */
    private static double toReal(double value) {
        double real = (float) value;
        if ((Double.isInfinite(real) && Double.isFinite(value)) || (real == 0 && value != 0)) {
            throw Kind.REAL.outOfRange();
        }
        return real;
    }
}
