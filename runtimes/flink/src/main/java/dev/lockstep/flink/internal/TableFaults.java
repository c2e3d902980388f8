package dev.lockstep.flink.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ErrorCodec;
import java.util.Set;

/** Fails the views that read what the source can no longer be trusted for. Other views go on. */
record TableFaults(StagedFlow flow, Exchange exchange) {
    /** @param columns those of the table that are concerned, or none for all its rows */
    void failReaders(int table, Set<String> columns, LockstepException cause, long version) {
        // Of several errors in one version the publisher takes the lowest identity, and this one explains the others.
        byte[] fault = ErrorCodec.write(cause, new ByteSink().putBytes(ShardedMap.NO_KEY))
                .take();
        flow.readersOf(table, columns).forEach(view -> exchange.toPublisher(view.faultPort(), fault, version, 1));
    }
}
