package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Redaction;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.output.ArrowDeltaRows;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.revisions.internal.DeltaReader;
import org.jspecify.annotations.Nullable;

/**
 * Writes each change and each commit as a row of a stream's batches. A Flight stream has one schema, so it goes on through new
 * columns only if they have the same Arrow types. Otherwise it ends between two revisions, where the client can take it up again.
 */
final class SubscriptionOutput implements DeltaOutput {
    private final DeltaReader deltas;
    private final BatchStream batches;
    private ArrowDeltaRows rows;
    private boolean isChangingColumns;

    /** @param rows those whose fields the stream has begun with */
    SubscriptionOutput(DeltaReader deltas, ArrowDeltaRows rows, BatchStream batches) {
        this.deltas = deltas;
        this.rows = rows;
        this.batches = batches;
    }

    @Override
    public void changeColumns(ColumnChange change) {
        goOnWith(new ArrowDeltaRows(change.from(), change.to()), deltas.revision() - 1);
        isChangingColumns = true;
    }

    @Override
    public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) {
        batches.endRow(rows.setChange(batches.vectors(), batches.row(), revision, before, after));
    }

    @Override
    public void commit(StoredManifest manifest) {
        batches.endRow(rows.setCommit(batches.vectors(), batches.row(), Redaction.of(manifest, batches::principal)));
        if (isChangingColumns) {
            isChangingColumns = false;
            goOnWith(new ArrowDeltaRows(deltas.schema()), manifest.revision());
        }
    }

    private void goOnWith(ArrowDeltaRows next, long lastSent) {
        if (!next.hasTypesOf(rows)) {
            flush();
            throw ErrorCode.COLUMNS_CHANGED
                    .error("the changes after revision " + lastSent + " have other Arrow types")
                    .with(Fact.VIEW, deltas.view().descriptor().name())
                    .with(Fact.REVISION, lastSent);
        }
        rows = next;
    }

    /** It is called after every round, so an idle stream too learns of a cancellation or a revoked right. */
    @Override
    public void flush() {
        batches.check();
        batches.flush();
    }
}
