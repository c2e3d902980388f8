package dev.lockstep.operators.internal;

import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.operators.internal.block.Batch;
import dev.lockstep.operators.internal.block.Block;
import dev.lockstep.transaction.internal.NodeState;
import java.util.Optional;

/**
 * Errors as weighted rows. A row that fails is dropped and leaves its error here with its weight, so the error cancels
 * if the row is removed within its version. What is left belongs to a committed state and stops the view.
 *
 * <p>State: each error's weight, by version and then by its bytes. Every row can have an error of its own, so they go
 * among the pending writes, which spill. None is ever committed.
 */
final class Faults {
    private static final byte[] ALL = {};

    private final NodeState weights;
    private long live;

    Faults(NodeState weights) {
        this.weights = weights;
    }

    void add(LockstepException error, long version, long weight) {
        byte[] fault = ErrorCodec.write(error, new ByteSink().putLong(version)).take();
        long before = weights.loadOrCreate(ALL, fault, ByteSource::getSigned, () -> 0L);
        if (before + weight == 0) {
            weights.remove(ALL, fault);
            live--;
        } else {
            weights.set(ALL, fault, new ByteSink().putSigned(before + weight).take());
            live += before == 0 ? 1 : 0;
        }
    }

    /** Takes the errors of an expression from the rows that are still {@code sound}, which then no longer are. */
    void collect(Batch batch, Block result, String expression, long[] sound) {
        for (int row = 0; row < sound.length; row++) {
            LockstepException error = result.error(row);
            if (error != null && sound[row] == 1) {
                add(error.with(Fact.EXPRESSION, expression), batch.version(row), batch.weight(row));
                sound[row] = 0;
            }
        }
    }

    /** The first error up to a version that every operator has finished. */
    Optional<Dataflow.Failure> firstThrough(long version) {
        if (live == 0) {
            return Optional.empty();
        }
        ByteSource first = new ByteSource(weights.scan(ALL).next().key());
        long failed = first.getLong();
        return failed > version ? Optional.empty() : Optional.of(new Dataflow.Failure(failed, ErrorCodec.read(first)));
    }
}
