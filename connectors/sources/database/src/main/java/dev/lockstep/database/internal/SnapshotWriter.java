package dev.lockstep.database.internal;

import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.util.List;

/** Writes one snapshot into the store, in batches. */
final class SnapshotWriter {
    private final FollowContext context;
    private final EncodedBatch batch;

    /** Opens the snapshot. */
    SnapshotWriter(FollowContext context, List<TypedTable> tables) {
        this.context = context;
        batch = EncodedBatch.from(context.writer());
        context.writer().beginSnapshot(tables);
    }

    void add(TypedTable table, TableChange change) {
        change.addTo(batch, table);
        if (batch.isFull()) {
            writeBatch();
        }
    }

    /** Throws if the store refuses a change that was added. */
    void writeBatch() {
        context.writer().write(batch);
    }

    void commit(Instant time, LogPosition position) {
        writeBatch();
        context.writer().commitSnapshot(time, position.text());
        context.writer().flush();
    }
}
