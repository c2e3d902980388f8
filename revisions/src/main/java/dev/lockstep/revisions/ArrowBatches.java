package dev.lockstep.revisions;

import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.output.RowBatches;
import java.util.Iterator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Gives a revision as Arrow batches. This class alone needs {@code arrow-vector} and one of Arrow's memory modules. */
public final class ArrowBatches {
    private ArrowBatches() {}

    /** Batches of at most 4,096 rows or about 8 MB, in key order. Close the result, and then the revision. */
    public static ArrowReader of(RelationalRevision revision, BufferAllocator allocator) {
        Iterator<Row> rows = revision.rows().iterator();
        return new RowBatches(
                ((VerifiedRevision) revision).columns().schema(),
                () -> rows.hasNext() ? ((EncodedRow) rows.next()).cells() : null,
                allocator);
    }
}
