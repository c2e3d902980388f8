package dev.lockstep.format.internal.output;

import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Deltas as an Arrow IPC stream. */
public final class ArrowDeltas implements DeltaOutput {
    private final ArrowDeltaRows rows;
    private final ArrowStream stream;

    public ArrowDeltas(Schema schema, OutputStream out) {
        rows = new ArrowDeltaRows(schema);
        stream = new ArrowStream(rows.fields(), out);
    }

    @Override
    public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) throws IOException {
        stream.endRow(rows.setChange(stream.vectors(), stream.row(), revision, before, after));
    }

    @Override
    public void commit(StoredManifest manifest) throws IOException {
        stream.endRow(rows.setCommit(stream.vectors(), stream.row(), manifest));
    }

    @Override
    public void flush() throws IOException {
        stream.flush();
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
