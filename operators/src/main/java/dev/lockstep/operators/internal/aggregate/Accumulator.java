package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.operators.internal.block.Block;

/** One aggregate call for one group. */
interface Accumulator {
    /** Takes copies of a value that is not null, or with a negative weight takes them back. */
    void add(Block values, int row, long weight);

    /** Writes the result's cell, or throws if it is out of range. */
    void writeResult(RowWriter out);

    void save(ByteSink out);

    /** Reads what {@link #save} wrote, into a new accumulator. */
    void load(ByteSource in);
}
