package dev.lockstep.core.internal;

import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.operators.internal.Dataflow;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.util.Optional;

/**
 * How far a view's operator state has got, and for which plan. It is kept in that state, so that one checkpoint holds
 * both.
 */
record ViewCheckpoint(long version, Totals totals, Digest planFingerprint) {
    private static final int NODE = Dataflow.FIRST_NODE - 1;
    private static final byte[] NO_KEY = {};

    static Optional<ViewCheckpoint> load(FlowTransaction transaction) {
        return Optional.ofNullable(transaction.state(NODE).get(NO_KEY, NO_KEY))
                .map(ByteSource::new)
                .map(in -> new ViewCheckpoint(in.getUnsigned(), Totals.read(in), Digest.read(in)));
    }

    void save(FlowTransaction transaction) {
        ByteSink out = new ByteSink().putUnsigned(version);
        totals.write(out);
        planFingerprint.write(out);
        transaction.state(NODE).set(NO_KEY, NO_KEY, out.take());
    }
}
