package dev.lockstep.expressions.internal.block;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Numerics;
import java.math.BigDecimal;
import java.util.Arrays;

/** Numerics, each an unscaled long and a scale. Only a row that does not fit widens to an object. */
public final class DecimalBlock extends Block {
    private static final int WIDE = -1;

    private final long[] unscaled;
    private final int[] scales;
    private Number[] wide = {};

    DecimalBlock(int capacity) {
        super(capacity);
        unscaled = new long[capacity];
        scales = new int[capacity];
    }

    /** Whether {@link #unscaled} and {@link #scale} hold the row's value. */
    public boolean isNarrow(int row) {
        return scales[row] != WIDE;
    }

    public long unscaled(int row) {
        return unscaled[row];
    }

    public int scale(int row) {
        return scales[row];
    }

    public void set(int row, long unscaledValue, int scale) {
        unscaled[row] = unscaledValue;
        scales[row] = scale;
    }

    @Override
    public void set(int row, Object value) {
        if (value instanceof BigDecimal exact && exact.precision() <= Numerics.LONG_DIGITS) {
            set(row, Numerics.unscaled(exact), exact.scale());
            return;
        }
        if (wide.length == 0) {
            wide = new Number[scales.length];
        }
        wide[row] = (Number) value;
        scales[row] = WIDE;
    }

    @Override
    public Number get(int row) {
        return isNarrow(row) ? BigDecimal.valueOf(unscaled[row], scales[row]) : wide[row];
    }

    @Override
    public Layout layout() {
        return Layout.DECIMAL;
    }

    @Override
    void repeatFirstValue() {
        Arrays.fill(unscaled, unscaled[0]);
        Arrays.fill(scales, scales[0]);
        Arrays.fill(wide, wide.length == 0 ? null : wide[0]);
    }

    @Override
    void pickValues(Block from, int[] rows, int count) {
        for (int i = 0; i < count; i++) {
            copyValue(i, from, rows[i]);
        }
    }

    @Override
    void copyValue(int row, Block from, int fromRow) {
        DecimalBlock source = (DecimalBlock) from;
        if (source.isNarrow(fromRow)) {
            set(row, source.unscaled[fromRow], source.scales[fromRow]);
        } else {
            set(row, source.wide[fromRow]);
        }
    }

    @Override
    public void read(int row, RowReader cell) {
        if (cell.tag() == Tag.DECIMAL) {
            set(row, cell.unscaled(), cell.scale());
        } else {
            set(row, requireNonNull(cell.value()));
        }
    }

    @Override
    void writeValue(int row, RowWriter out) {
        if (isNarrow(row)) {
            out.putDecimal(unscaled[row], scales[row]);
        } else {
            out.putValue(wide[row]);
        }
    }

    @Override
    void writeValueKey(int row, KeyWriter out) {
        if (isNarrow(row)) {
            out.putDecimal(unscaled[row], scales[row]);
        } else {
            out.putDecimal(wide[row]);
        }
    }
}
