package dev.lockstep.core.internal.view;

import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.operators.internal.Dataflow;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import java.util.Optional;

/**
 * How far a view's operator state has got, and for which plan. It is kept in that state, so that one checkpoint holds
 * both.
 *
 * @param version the last that the view has published from this state, or 0
 * @param backfill where the state is still being computed, how far that has got
 */
record ViewCheckpoint(long version, Totals totals, Digest planFingerprint, Optional<Backfill.Place> backfill) {
    static final ViewCheckpoint NEW =
            new ViewCheckpoint(0, Totals.NONE, Digest.ZERO, Optional.of(Backfill.Place.START));
    private static final int NODE = Dataflow.FIRST_NODE - 1;
    private static final byte[] NO_KEY = {};

    /** A view that has published a version, and whose state is yet to be computed. */
    static ViewCheckpoint withoutState(long version, Totals totals) {
        return new ViewCheckpoint(version, totals, Digest.ZERO, Optional.of(Backfill.Place.START));
    }

    static Optional<ViewCheckpoint> load(Storage storage, int owner) {
        try (FlowTransaction transaction =
                storage.begin(owner, storage.lastCommit().version())) {
            return transaction
                    .state(NODE)
                    .loadOrCreate(
                            NO_KEY,
                            NO_KEY,
                            in -> Optional.of(new ViewCheckpoint(
                                    in.getUnsigned(),
                                    Totals.read(in),
                                    Digest.read(in),
                                    in.getOptional(() -> Backfill.Place.read(in)))),
                            Optional::empty);
        }
    }

    void save(Storage storage, int owner) {
        ByteSink out = new ByteSink().putUnsigned(version);
        totals.write(out);
        planFingerprint.write(out);
        out.putList(backfill.stream().toList(), place -> place.write(out));
        try (FlowTransaction transaction =
                storage.begin(owner, storage.lastCommit().version())) {
            transaction.state(NODE).set(NO_KEY, NO_KEY, out.take());
            transaction.commit();
        }
    }
}
