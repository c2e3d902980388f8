package dev.lockstep.format.internal.row;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A view's step from one schema to the next, which has the same names in the same order. It says which rows are the same on
 * both sides: those whose values are equal as JSON, whatever becomes of their bytes. Any thread may use it.
 */
public final class ColumnChange {
    private final Schema from;
    private final Schema to;
    private final boolean isTyped;
    private final List<ValueCarrier> carriers;
    private final boolean keepsTypedKey;

    public ColumnChange(Schema from, Schema to) {
        this(from, to, false);
    }

    private ColumnChange(Schema from, Schema to, boolean isTyped) {
        if (!from.names().equals(to.names())) {
            throw new IllegalArgumentException("other columns: " + from.describe() + " and " + to.describe());
        }
        this.from = from;
        this.to = to;
        this.isTyped = isTyped;
        this.carriers = indexes()
                .mapToObj(index -> ValueCarrier.of(typeIn(from, index), typeIn(to, index), isTyped))
                .toList();
        this.keepsTypedKey = from.key().equals(to.key())
                && to.key().stream()
                        .flatMap(List::stream)
                        .noneMatch(index -> padsAnew(
                                typeIn(from, index).scalar(), typeIn(to, index).scalar()));
    }

    /** Whether values get another number of trailing zeros or spaces. */
    private static boolean padsAnew(Type old, Type next) {
        return next.precision() != Type.UNLIMITED
                && switch (next.kind()) {
                    case NUMERIC -> old.precision() == Type.UNLIMITED || old.scale() != next.scale();
                    case CHAR -> old.kind() != Kind.CHAR || old.precision() != next.precision();
                    default -> false;
                };
    }

    public Schema from() {
        return from;
    }

    public Schema to() {
        return to;
    }

    /**
     * The same step for a consumer that holds Java or Arrow values, to which the integer 5 is not the bigint 5, and no row is
     * the same under another key.
     */
    public ColumnChange typed() {
        return new ColumnChange(from, to, true);
    }

    /** Whether every row keeps its bytes, its meaning and its place in the order, as when a varchar gets longer. */
    public boolean keepsEncoding() {
        return keepsKey() && everyColumn(ValueCarrier::encodesAlike);
    }

    /** Whether a {@link #typed} consumer may see rows change that others do not. */
    public boolean changesMoreIfTyped() {
        return !keepsTypedKey || !everyColumn(ValueCarrier::isSameClass);
    }

    /** Whether the key has the same columns. */
    public boolean keepsKey() {
        return from.key().equals(to.key());
    }

    /** Whether it also keeps its scales and its padding. 2.5 and 2.50 are one key to SQL, but two to a Java map or to Kafka. */
    public boolean keepsTypedKey() {
        return keepsTypedKey;
    }

    /** Whether every column, and every array's element, is of the same kind as before. */
    public boolean keepsKinds() {
        return everyColumn((old, next) -> old.kind() == next.kind()
                && old.scalar().kind() == next.scalar().kind());
    }

    /** For people, only what differs, as in {@code id is bigint, not integer; the key is (id, day)}. */
    public String describe() {
        StringJoiner parts = new StringJoiner("; ");
        indexes()
                .forEach(index ->
                        describe(from.columns().get(index), to.columns().get(index), parts));
        if (!keepsKey()) {
            parts.add(to.key()
                    .map(key -> key.stream().map(to.names()::get).collect(joining(", ", "the key is (", ")")))
                    .orElse("there is no key"));
        }
        return parts.toString();
    }

    private static void describe(Column old, Column next, StringJoiner parts) {
        if (!old.type().name().equals(next.type().name())) {
            parts.add(next.name() + " is " + next.type() + ", not " + old.type());
        } else if (!old.type().equals(next.type())) {
            parts.add(next.name() + " has the labels " + next.type().scalar().labels());
        }
        if (old.nullable() != next.nullable()) {
            parts.add(next.name() + (next.nullable() ? " may be null" : " is never null"));
        }
    }

    private boolean everyColumn(BiPredicate<Type, Type> test) {
        return indexes().allMatch(index -> test.test(typeIn(from, index), typeIn(to, index)));
    }

    private IntStream indexes() {
        return IntStream.range(0, to.columns().size());
    }

    private static Type typeIn(Schema schema, int index) {
        return schema.columns().get(index).type();
    }

    /** The same row in the new columns, or null if they have none. */
    public byte @Nullable [] carry(byte[] row) {
        return isTyped && !keepsTypedKey ? null : carry(row, index -> true);
    }

    /** A row of the new columns that has the same key and is otherwise null, or null if no row can have that key. */
    public byte @Nullable [] carryKey(byte[] row) {
        return (isTyped ? keepsTypedKey : keepsKey()) ? carry(row, to.orderColumns()::contains) : null;
    }

    private byte @Nullable [] carry(byte[] row, IntPredicate isWanted) {
        RowReader cells = new RowReader().wrap(row);
        RowWriter carried = new RowWriter();
        for (int index = 0; index < carriers.size(); index++) {
            ValueCarrier carrier = carriers.get(index);
            if (cells.next() == Tag.NULL || !isWanted.test(index)) {
                carried.putNull();
            } else if (carrier.keepsBytes()) {
                carried.putCell(cells);
            } else {
                Object value = carrier.carry(cells.value());
                if (value == ValueCarrier.LOST) {
                    return null;
                }
                carried.putValue(value);
            }
        }
        return carried.finish();
    }
}
