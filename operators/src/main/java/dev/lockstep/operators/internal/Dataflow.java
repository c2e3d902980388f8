package dev.lockstep.operators.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.VersionFailure;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PlanEncoding;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Runs a plan over one span of versions. All that lasts between runs is in the transaction's state. */
public final class Dataflow {
    /** Nodes below this number belong to the caller. */
    public static final int FIRST_NODE = WeightedErrors.NODE;

    /** Rises whenever an operator changes what it stores. */
    private static final int STATE_LAYOUT = 2;

    /** Opens the span's changes of a table or view. It is asked once for each scan, always in the same order. */
    @FunctionalInterface
    public interface Inputs {
        VersionedChanges open(Relation relation);
    }

    /** Takes the changes of the result. */
    public interface Output {
        void add(byte[] row, long weight);

        /** The rows since the last call are all of this version's. A version without rows is passed over. */
        default void endVersion(long version) {}
    }

    /** Takes one worker's share of a result and of its errors. Only the sum over all workers and parts of a version counts. */
    public interface Share {
        void row(byte[] row, long version, long weight);

        /** Errors of the same identity add up. They come after all rows. */
        void fault(byte[] identity, LockstepException error, long version, long weight);
    }

    private Dataflow() {}

    /** Computes how the result follows the changes of its inputs. A {@link ChunkLoader} has computed where it starts. */
    public static Optional<VersionFailure> maintain(
            PlanNode plan, FlowTransaction transaction, Inputs inputs, Output output) {
        return maintain(plan, transaction, inputs, SourceLookup.NONE, output, null);
    }

    public static Optional<VersionFailure> maintain(
            PlanNode plan,
            FlowTransaction transaction,
            Inputs inputs,
            SourceLookup lookup,
            Output output,
            @Nullable PlanMeter meter) {
        WeightedErrors faults = WeightedErrors.byVersion(transaction);
        try (OperatorBuilder builder = new OperatorBuilder(transaction, inputs, OptionalLong.empty(), faults, false)) {
            builder.lookUpWith((table, key, version) -> {
                transaction.updateVersion(version);
                return lookup.row(transaction, table, key);
            });
            RowCursor result = builder.resultOf(plan, meter);
            while (result.hasRow()) {
                long version = result.version();
                for (; result.hasRow() && result.version() == version; result.advance()) {
                    output.add(result.encode(), result.weight());
                }
                // The result has moved past this version, so every operator has, and its errors are all known.
                if (faults.firstThrough(version).isPresent()) {
                    break;
                }
                transaction.updateVersion(version);
                output.endVersion(version);
            }
            return faults.firstThrough(Long.MAX_VALUE);
        }
    }

    /**
     * Takes some of the inputs' changes through a plan, and leaves it to the caller to judge the errors.
     *
     * @param basis the version at which the rows that need no input come, if the state is yet empty
     */
    public static void contribute(
            PlanNode plan, FlowTransaction transaction, Inputs inputs, OptionalLong basis, Share share) {
        WeightedErrors faults = WeightedErrors.byVersion(transaction);
        try (OperatorBuilder builder = new OperatorBuilder(transaction, inputs, basis, faults, false)) {
            for (RowCursor result = builder.resultOf(plan); result.hasRow(); result.advance()) {
                share.row(result.encode(), result.version(), result.weight());
            }
        }
        if (faults.anyRaised()) {
            faults.drainTo(share::fault);
        }
    }

    /**
     * A digest that is equal for two plans exactly if one can use the other's state. Checkpoints and savepoints store
     * it.
     */
    public static Digest fingerprint(PlanNode plan) {
        return Digest.of((STATE_LAYOUT + " " + PlanEncoding.of(plan)).getBytes(UTF_8));
    }
}
