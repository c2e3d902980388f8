package dev.lockstep.format.internal.output;

import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Deltas as an Arrow IPC stream. A stream has one schema, so when the Arrow types of the columns change, it ends and another
 * follows it. No revision is split between two.
 */
public final class ArrowDeltas implements DeltaOutput {
    private final OutputStream out;
    private Schema schema;
    private @Nullable ColumnChange columnChange;
    private ArrowDeltaRows rows;
    private ArrowStream stream;
    private boolean hasRows;

    /** Whether {@link #rows} may be for other columns than those of the revision that comes next. */
    private boolean isStale;

    public ArrowDeltas(Schema schema, OutputStream out) {
        this.out = out;
        this.schema = schema;
        this.rows = new ArrowDeltaRows(schema);
        this.stream = new ArrowStream(rows.fields(), out);
    }

    @Override
    public void changeColumns(ColumnChange change) {
        columnChange = change;
        schema = change.to();
        isStale = true;
    }

    @Override
    public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) throws IOException {
        prepareFor(columnChange == null ? schema : columnChange.from());
        stream.endRow(rows.setChange(stream.vectors(), stream.row(), revision, before, after));
    }

    @Override
    public void commit(StoredManifest manifest) throws IOException {
        prepareFor(schema);
        stream.endRow(rows.setCommit(stream.vectors(), stream.row(), manifest));
        isStale = columnChange != null;
        columnChange = null;
    }

    private void prepareFor(Schema before) throws IOException {
        if (isStale) {
            ArrowDeltaRows next = new ArrowDeltaRows(before, schema);
            if (!next.hasTypesOf(rows)) {
                if (hasRows) {
                    stream.finish();
                }
                stream.close();
                stream = new ArrowStream(next.fields(), out);
            }
            rows = next;
            isStale = false;
        }
        hasRows = true;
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
