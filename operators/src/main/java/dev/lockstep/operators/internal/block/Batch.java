package dev.lockstep.operators.internal.block;

import dev.lockstep.format.internal.row.RowWriter;

/**
 * Rows in version order, each with a signed weight: the number of copies that its version adds or removes. A batch may
 * span many transactions, and a transaction many batches.
 */
public final class Batch {
    private final Block[] columns;
    private final long[] versions;
    private final long[] weights;
    private final int size;

    Batch(Block[] columns, long[] versions, long[] weights, int size) {
        this.columns = columns;
        this.versions = versions;
        this.weights = weights;
        this.size = size;
    }

    /** One copy of the row that has no columns. */
    public static Batch singleRow(long version) {
        return new Batch(new Block[0], new long[] {version}, new long[] {1}, 1);
    }

    public int size() {
        return size;
    }

    public Block column(int index) {
        return columns[index];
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
    public Batch select(int[] rows, int count) {
        if (count == size) {
            return this;
        }
        Batch selected = new Batch(new Block[columns.length], new long[count], new long[count], count);
        for (int i = 0; i < count; i++) {
            selected.versions[i] = versions[rows[i]];
            selected.weights[i] = weights[rows[i]];
        }
        for (int column = 0; column < columns.length; column++) {
            Block block = Block.of(columns[column].layout(), count);
            for (int i = 0; i < count; i++) {
                block.copy(i, columns[column], rows[i]);
            }
            selected.columns[column] = block;
        }
        return selected;
    }

    public byte[] encode(int row, RowWriter writer) {
        for (Block column : columns) {
            column.writeCell(row, writer);
        }
        return writer.finish();
    }
}
