package dev.lockstep.flink.internal.compute;

import dev.lockstep.flink.internal.exchange.ParcelWriter;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.state.ShardedMap;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ErrorCodec;
import java.util.Set;

/** Fails the views that read a column or a table that the source can no longer supply correctly. Other views go on. */
public record TableFaults(StagedFlow flow, ParcelWriter exchange) {
    /** @param columns those of the table that are concerned, or none for all its rows */
    public void failReaders(int table, Set<String> columns, LockstepException cause, long version) {
        // The empty identity sorts first, so the publisher reports this error, which is the cause of any others in its
        // version.
        byte[] fault = ErrorCodec.write(cause, new ByteSink().putBytes(ShardedMap.NO_KEY))
                .take();
        flow.readersOf(table, columns).forEach(view -> exchange.toPublisher(view.faultPort(), fault, version, 1));
    }
}
