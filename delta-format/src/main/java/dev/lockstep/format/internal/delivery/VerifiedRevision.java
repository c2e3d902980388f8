package dev.lockstep.format.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;

/** A complete revision, as insertions in order. Whoever makes one has checked them against the manifest. */
public record VerifiedRevision(ViewManifest manifest, SchemaColumns columns, ChangeBuffer buffer)
        implements RelationalRevision {
    @Override
    public Iterable<Row> rows() {
        return buffer.each(change -> new EncodedRow(columns, requireNonNull(change.after())));
    }

    @Override
    public void close() {
        buffer.close();
    }
}
