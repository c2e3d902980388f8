package dev.lockstep.format.internal.delivery;

import dev.lockstep.format.Next;
import dev.lockstep.format.RowChange;

/** A delta, paired and in order. Whoever makes one has checked it against the manifest, and closes its buffer. */
public record VerifiedDelta(ViewManifest manifest, SchemaColumns columns, ChangeBuffer buffer) implements Next.Delta {
    @Override
    public Iterable<RowChange> changes() {
        return buffer.each(
                change -> new RowChange(columns.rowOrNull(change.before()), columns.rowOrNull(change.after())));
    }

    @Override
    public long size() {
        return manifest.stored().changes();
    }
}
