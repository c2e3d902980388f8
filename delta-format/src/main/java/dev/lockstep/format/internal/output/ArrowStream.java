package dev.lockstep.format.internal.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** An Arrow IPC stream that is filled row by row and written in bounded batches. */
final class ArrowStream implements AutoCloseable {
    static final int BATCH_ROWS = 4096;
    static final int BATCH_BYTES = 8 << 20;

    private final OutputStream out;
    private final BufferAllocator allocator = new RootAllocator();
    private final VectorSchemaRoot root;
    private final ArrowStreamWriter writer;
    private int rows;
    private long bytes;

    ArrowStream(List<Field> fields, OutputStream out) {
        this.out = out;
        this.root = VectorSchemaRoot.create(new Schema(fields), allocator);
        this.writer = new ArrowStreamWriter(root, null, out);
    }

    List<FieldVector> vectors() {
        return root.getFieldVectors();
    }

    /** The index of the row that is being filled. */
    int row() {
        return rows;
    }

    void endRow(long rowBytes) throws IOException {
        bytes += rowBytes;
        if (++rows == BATCH_ROWS || bytes >= BATCH_BYTES) {
            flush();
        }
    }

    void flush() throws IOException {
        if (rows > 0) {
            root.setRowCount(rows);
            writer.writeBatch();
            vectors().forEach(FieldVector::reset);
            rows = 0;
            bytes = 0;
        }
        out.flush();
    }

    void finish() throws IOException {
        flush();
        writer.end();
        out.flush();
    }

    @Override
    public void close() {
        root.close();
        allocator.close();
    }
}
