package dev.lockstep.expressions.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.expressions.internal.collation.Letters;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a function call, for one row of a batch. A loop moves it from row to row, so a function must not
 * keep it.
 */
public final class Arguments {
    private final List<Type> types;
    private final Block[] blocks;
    private final CallLocale locale;
    private final @Nullable Object[] parsedFrom;
    private final @Nullable Object[] parsed;
    private int row;

    Arguments(List<Type> types, Block[] blocks, CallLocale locale) {
        this.locale = locale;
        this.types = types;
        this.blocks = blocks;
        parsedFrom = new Object[blocks.length];
        parsed = new Object[blocks.length];
    }

    Arguments at(int newRow) {
        row = newRow;
        return this;
    }

    public CallLocale locale() {
        return locale;
    }

    /** The time zone in which to read an argument: the session's for a timestamptz, and UTC for any other type. */
    public Zone zoneOf(int index) {
        return ZonedText.dependsOnZone(type(index)) ? locale.zone() : Zone.UTC;
    }

    public Letters letters() {
        return locale.casing().letters();
    }

    public int count() {
        return blocks.length;
    }

    public Type type(int index) {
        return types.get(index);
    }

    public boolean isNull(int index) {
        return blocks[index].isNull(row);
    }

    /** In the class that the type's {@link Layout} names. */
    public Object value(int index) {
        return blocks[index].get(row);
    }

    @Nullable
    public Object valueOrNull(int index) {
        return isNull(index) ? null : value(index);
    }

    /** An integer of any size, a date, a time or a timestamp. */
    public long whole(int index) {
        return ColumnLoop.longs(blocks[index])[row];
    }

    public int integer(int index) {
        return (int) whole(index);
    }

    public boolean truth(int index) {
        return whole(index) != 0;
    }

    public double real(int index) {
        return ColumnLoop.doubles(blocks[index])[row];
    }

    public Number numeric(int index) {
        return (Number) value(index);
    }

    public byte[] bytes(int index) {
        return (byte[]) value(index);
    }

    public String text(int index) {
        return new String(bytes(index), UTF_8);
    }

    /** An array's elements, in a list that the caller may change. */
    public List<@Nullable Object> elements(int index) {
        return ArrayValues.elements(bytes(index));
    }

    public Interval interval(int index) {
        return Interval.of(bytes(index));
    }

    /** What a text means, such as a format or a zone. The rows of a constant share their bytes, so it is read once. */
    public <T> T parsed(int index, Class<T> meaning, Function<String, T> parser) {
        if (parsedFrom[index] != value(index)) {
            parsed[index] = parser.apply(text(index));
            parsedFrom[index] = value(index);
        }
        return meaning.cast(requireNonNull(parsed[index]));
    }
}
