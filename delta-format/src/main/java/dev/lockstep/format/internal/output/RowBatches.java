package dev.lockstep.format.internal.output;

import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Fills Arrow vectors from rows, a bounded batch at a time. */
public final class RowBatches extends ArrowReader {
    /** Gives null after the last row. */
    @FunctionalInterface
    public interface Rows {
        byte @Nullable [] next();
    }

    private final ArrowColumns columns;
    private final Rows rows;
    private long bytesRead;

    public RowBatches(Schema schema, Rows rows, BufferAllocator allocator) {
        super(allocator);
        this.columns = new ArrowColumns(schema.columns());
        this.rows = rows;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        VectorSchemaRoot root = getVectorSchemaRoot();
        root.getFieldVectors().forEach(FieldVector::reset);
        long limit = bytesRead + ArrowStream.BATCH_BYTES;
        int count = 0;
        for (byte[] row; count < ArrowStream.BATCH_ROWS && bytesRead < limit && (row = rows.next()) != null; count++) {
            columns.set(root.getFieldVectors(), count, row);
            bytesRead += row.length;
        }
        root.setRowCount(count);
        return count > 0;
    }

    @Override
    public long bytesRead() {
        return bytesRead;
    }

    @Override
    protected void closeReadSource() {}

    @Override
    protected org.apache.arrow.vector.types.pojo.Schema readSchema() {
        return new org.apache.arrow.vector.types.pojo.Schema(columns.fields());
    }
}
