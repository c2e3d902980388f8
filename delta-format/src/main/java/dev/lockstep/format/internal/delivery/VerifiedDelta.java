package dev.lockstep.format.internal.delivery;

import dev.lockstep.format.Columns;
import dev.lockstep.format.Next;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.internal.row.ColumnChange;
import java.util.Optional;

/**
 * A delta, paired and in order. Whoever makes one has checked it against the manifest, and closes its buffers.
 *
 * @param buffer the changes that the manifest counts and digests
 * @param typedBuffer the changes that Java consumers get. It is the same buffer, unless a {@linkplain ColumnChange#typed typed}
 *     consumer sees more rows change.
 */
public record VerifiedDelta(
        ViewManifest manifest,
        SchemaColumns columns,
        ChangeBuffer buffer,
        Optional<ColumnChange> columnChange,
        ChangeBuffer typedBuffer)
        implements Next.Delta {
    /** Of a revision that keeps its columns. */
    public VerifiedDelta(ViewManifest manifest, SchemaColumns columns, ChangeBuffer buffer) {
        this(manifest, columns, buffer, Optional.empty(), buffer);
    }

    @Override
    public Optional<Columns> previousColumns() {
        return columnChange.map(unused -> columnsBefore());
    }

    /** Those of each {@code before}. */
    public SchemaColumns columnsBefore() {
        return columnChange.map(change -> new SchemaColumns(change.from())).orElse(columns);
    }

    @Override
    public Iterable<RowChange> changes() {
        SchemaColumns before = columnsBefore();
        return typedBuffer.each(
                change -> new RowChange(before.rowOrNull(change.before()), columns.rowOrNull(change.after())));
    }

    @Override
    public long size() {
        return typedBuffer.size();
    }
}
