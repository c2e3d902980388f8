package dev.lockstep.expressions.internal.block;

import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows in version order, each with a signed weight: the number of copies that its version adds or removes. A batch may
 * span many transactions, and a transaction many batches.
 *
 * <p>It holds columns, encoded rows, or both. Rows are decoded only when a column is asked for, so those that go from
 * one stateful operator straight to the output never are.
 */
public final class Batch {
    private static final byte[][] NO_ROWS = {};

    private final long[] versions;
    private final long[] weights;
    private final int size;
    private final List<Type> types;
    private final byte[][] rows;
    private Block @Nullable [] columns;

    Batch(List<Type> types, byte[][] rows, long[] versions, long[] weights, int size) {
        this.types = types;
        this.rows = rows;
        this.versions = versions;
        this.weights = weights;
        this.size = size;
    }

    private Batch(Block[] columns, long[] versions, long[] weights, int size) {
        this(List.of(), NO_ROWS, versions, weights, size);
        this.columns = columns;
    }

    /** One copy of the row that has no columns. */
    public static Batch singleRow(long version) {
        return new Batch(new Block[0], new long[] {version}, new long[] {1}, 1);
    }

    /** One copy of a row. */
    public static Batch of(List<Type> types, byte[] row) {
        return new Batch(types, new byte[][] {row}, new long[1], new long[] {1}, 1);
    }

    public int size() {
        return size;
    }

    public Block column(int index) {
        return columns()[index];
    }

    private Block[] columns() {
        if (columns == null) {
            columns = decode();
        }
        return columns;
    }

    private Block[] decode() {
        Block[] blocks = new Block[types.size()];
        Arrays.setAll(blocks, column -> Block.of(types.get(column).layout(), size));
        RowReader cells = new RowReader();
        for (int row = 0; row < size; row++) {
            readRow(cells.wrap(rows[row]), blocks, row);
        }
        return blocks;
    }

    private static void readRow(RowReader cells, Block[] blocks, int row) {
        for (Block block : blocks) {
            if (cells.next() == Tag.NULL) {
                block.setNull(row);
            } else {
                block.read(row, cells);
            }
        }
    }

    public long version(int row) {
        return versions[row];
    }

    public long weight(int row) {
        return weights[row];
    }

    /** The same rows with other columns. */
    public Batch withColumns(Block[] newColumns) {
        return new Batch(newColumns, versions, weights, size);
    }

    /** The rows at the first {@code count} of these ascending indexes. */
    public Batch select(int[] selected, int count) {
        if (count == size) {
            return this;
        }
        Block[] picked = new Block[columns().length];
        Arrays.setAll(picked, column -> column(column).select(selected, count));
        return new Batch(picked, pick(versions, selected, count), pick(weights, selected, count), count);
    }

    private static long[] pick(long[] values, int[] selected, int count) {
        long[] picked = new long[count];
        for (int i = 0; i < count; i++) {
            picked[i] = values[selected[i]];
        }
        return picked;
    }

    /** A row of a batch that was built from rows. */
    public byte[] encoded(int row) {
        return rows[row];
    }

    public byte[] encode(int row, RowWriter writer) {
        if (rows != NO_ROWS) {
            return rows[row];
        }
        for (Block column : columns()) {
            column.writeCell(row, writer);
        }
        return writer.finish();
    }
}
