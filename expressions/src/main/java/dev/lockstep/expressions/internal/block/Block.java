package dev.lockstep.expressions.internal.block;

import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Layout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of a batch. Whoever creates a block fills it, and it does not change once passed on.
 *
 * <p>A row holds a value, a null, or the error that its expression raised. An error counts as null to every kernel and
 * matters only if it reaches the expression's root, which lets CASE and AND compute all their branches.
 */
public abstract sealed class Block permits LongBlock, DoubleBlock, DecimalBlock, BytesBlock {
    private final boolean[] nulls;
    private boolean hasNulls;
    private @Nullable LockstepException @Nullable [] errors;

    Block(int capacity) {
        nulls = new boolean[capacity];
    }

    public static Block of(Layout layout, int capacity) {
        return switch (layout) {
            case LONG -> new LongBlock(capacity);
            case DOUBLE -> new DoubleBlock(capacity);
            case DECIMAL -> new DecimalBlock(capacity);
            case BYTES, PADDED, INTERVAL, JSONB, ARRAY -> new BytesBlock(layout, capacity);
        };
    }

    public final boolean isNull(int row) {
        return nulls[row];
    }

    public final void setNull(int row) {
        nulls[row] = true;
        hasNulls = true;
    }

    public final boolean hasErrors() {
        return errors != null;
    }

    public final @Nullable LockstepException error(int row) {
        return errors == null ? null : errors[row];
    }

    /** Marks a row as failed. Its first error stands. */
    public final void fail(int row, LockstepException error) {
        if (errors == null) {
            errors = new LockstepException[nulls.length];
        }
        if (errors[row] == null) {
            errors[row] = error;
        }
        setNull(row);
    }

    /** Makes this block null or failed wherever an argument is. */
    public final void inheritGaps(Block argument, int size) {
        hasNulls |= argument.hasNulls;
        for (int row = 0; argument.hasNulls && row < size; row++) {
            nulls[row] |= argument.nulls[row];
        }
        inheritErrors(argument, size);
    }

    public final void inheritErrors(Block argument, int size) {
        for (int row = 0; argument.hasErrors() && row < size; row++) {
            inheritError(row, argument, row);
        }
    }

    /** Copies a value, null or error from a block of the same layout. */
    public final void copy(int row, Block from, int fromRow) {
        if (from.nulls[fromRow]) {
            setNull(row);
            inheritError(row, from, fromRow);
        } else {
            copyValue(row, from, fromRow);
        }
    }

    private void inheritError(int row, Block from, int fromRow) {
        LockstepException error = from.error(fromRow);
        if (error != null) {
            fail(row, error);
        }
    }

    /** Gives every row the first one's value or null. */
    public final void repeatFirstRow() {
        Arrays.fill(nulls, nulls[0]);
        repeatFirstValue();
    }

    abstract void repeatFirstValue();

    /** The rows at the first {@code count} of these indexes. */
    final Block select(int[] rows, int count) {
        Block selected = of(layout(), count);
        selected.pickValues(this, rows, count);
        for (int i = 0; hasNulls && i < count; i++) {
            if (nulls[rows[i]]) {
                selected.copy(i, this, rows[i]);
            }
        }
        return selected;
    }

    /** Takes the slots at some indexes of a block of the same layout, whether they hold values or not. */
    abstract void pickValues(Block from, int[] rows, int count);

    /** Takes the value on which a reader stands. */
    public abstract void read(int row, RowReader cell);

    public final void writeCell(int row, RowWriter out) {
        if (nulls[row]) {
            out.putNull();
        } else {
            writeValue(row, out);
        }
    }

    public final void writeKey(int row, KeyWriter out) {
        if (nulls[row]) {
            out.putNull();
        } else {
            writeValueKey(row, out);
        }
    }

    /** The value of a row that is not null, in the class that the block's {@link Layout} names. */
    public abstract Object get(int row);

    public abstract void set(int row, Object value);

    public abstract Layout layout();

    abstract void copyValue(int row, Block from, int fromRow);

    abstract void writeValue(int row, RowWriter out);

    abstract void writeValueKey(int row, KeyWriter out);

    /** The key of a value under a collation. */
    public final void writeKey(int row, KeyWriter out, TextOrder order) {
        if (order.isCodePoint() || isNull(row)) {
            writeKey(row, out);
        } else {
            out.putBytes(order.key(layout(), get(row)));
        }
    }
}
