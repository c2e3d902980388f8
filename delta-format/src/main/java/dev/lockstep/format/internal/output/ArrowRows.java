package dev.lockstep.format.internal.output;

import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.io.OutputStream;

/** A revision as an Arrow IPC stream with the view's columns. */
public final class ArrowRows implements RowOutput {
    private final ArrowColumns columns;
    private final ArrowStream stream;

    public ArrowRows(Schema schema, OutputStream out) {
        columns = new ArrowColumns(schema.columns());
        stream = new ArrowStream(columns.fields(), out);
    }

    @Override
    public void row(byte[] row) throws IOException {
        columns.set(stream.vectors(), stream.row(), row);
        stream.endRow(row.length);
    }

    @Override
    public void finish() throws IOException {
        stream.finish();
    }

    @Override
    public void close() {
        stream.close();
    }
}
