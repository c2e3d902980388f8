package dev.lockstep.operators.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.SortKeys;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.plan.internal.SortKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an operator row by row, as the stateful operators must. */
public final class RowCursor {
    private final Operator operator;
    private final RowWriter rows = new RowWriter();
    private final KeyWriter keys = new KeyWriter();
    private final SortKeys sortKeys = new SortKeys();
    private @Nullable Batch batch;
    private int row;
    private boolean ended;

    public RowCursor(Operator operator) {
        this.operator = operator;
    }

    /** The input whose next row has the lowest version, or null if all have ended. The first wins a tie. */
    public static @Nullable RowCursor earliest(List<RowCursor> inputs) {
        RowCursor earliest = null;
        for (RowCursor input : inputs) {
            if (input.hasRow() && (earliest == null || input.version() < earliest.version())) {
                earliest = input;
            }
        }
        return earliest;
    }

    public static int[] indexes(List<Integer> columns) {
        return columns.stream().mapToInt(Integer::intValue).toArray();
    }

    public boolean hasRow() {
        if (!ended && (batch == null || row == batch.size())) {
            batch = operator.next();
            row = 0;
            ended = batch == null;
        }
        return !ended;
    }

    public void advance() {
        row++;
    }

    public Batch batch() {
        return requireNonNull(batch);
    }

    public int row() {
        return row;
    }

    public long version() {
        return batch().version(row);
    }

    public long weight() {
        return batch().weight(row);
    }

    public byte[] encode() {
        return batch().encode(row, rows);
    }

    public byte[] encode(int[] columns) {
        for (int column : columns) {
            batch().column(column).writeCell(row, rows);
        }
        return rows.finish();
    }

    public byte[] key(int[] columns) {
        for (int column : columns) {
            batch().column(column).writeKey(row, keys);
        }
        return keys.finish();
    }

    public byte[] sortKey(List<SortKey> order) {
        for (SortKey key : order) {
            key.write(batch().column(key.column()), row, sortKeys);
        }
        return sortKeys.finish();
    }

    public boolean hasNullIn(int[] columns) {
        for (int column : columns) {
            if (batch().column(column).isNull(row)) {
                return true;
            }
        }
        return false;
    }
}
