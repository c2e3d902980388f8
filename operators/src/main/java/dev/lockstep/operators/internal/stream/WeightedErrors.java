package dev.lockstep.operators.internal.stream;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.Iterator;
import java.util.Optional;

/**
 * Errors as weighted rows. A row that fails is dropped and leaves its error here with its weight, so the error cancels
 * if the row is removed within its version. What is left belongs to a committed state and stops the view.
 *
 * <p>State: the weight of each error and the row that raised it, by version. Every row can have an error of its own, so
 * they go among the pending writes, which spill. A version that is loaded in parts keeps them from part to part.
 */
public final class WeightedErrors {
    /** The first node of a plan's state. Those of the operators follow it. */
    public static final int NODE = 1;

    private static final byte[] ALL = {};

    /** Adds to an error the facts of the change that was loaded under a version number. */
    @FunctionalInterface
    public interface Blame {
        LockstepException assign(LockstepException error, long version);
    }

    /** Takes errors with their weights. */
    @FunctionalInterface
    public interface Sink {
        void fault(byte[] identity, LockstepException error, long version, long weight);
    }

    private final NodeState weights;
    private final boolean keepsVersionsApart;
    private final Blame blame;
    private long raised;

    private WeightedErrors(FlowTransaction transaction, boolean keepsVersionsApart, Blame blame) {
        this.weights = transaction.state(NODE);
        this.keepsVersionsApart = keepsVersionsApart;
        this.blame = blame;
    }

    public static WeightedErrors byVersion(FlowTransaction transaction) {
        return new WeightedErrors(transaction, true, (error, version) -> error);
    }

    /** All rows count as one version's, whatever versions they carry. */
    public static WeightedErrors ofOneVersion(FlowTransaction transaction, Blame blame) {
        return new WeightedErrors(transaction, false, blame);
    }

    public void add(LockstepException error, byte[] row, long version, long weight) {
        // The message of a user's exception can differ between two calls: the JVM drops it once the code is hot.
        ByteSink identity = error.code() == ErrorCode.FUNCTION_FAILED
                ? new ByteSink()
                        .putString(error.code().name())
                        .putOptionalString(error.facts().get(Fact.EXPRESSION))
                : ErrorCodec.write(error, new ByteSink());
        addAs(identity.putRaw(row).take(), error, version, weight);
    }

    /**
     * Adds an error under a given identity. The weights of errors with the same identity add up, whatever their
     * messages.
     */
    public void addAs(byte[] identity, LockstepException error, long version, long weight) {
        byte[] fault = new ByteSink()
                .putLong(keepsVersionsApart ? version : 0)
                .putRaw(identity)
                .take();
        byte[] known = weights.get(ALL, fault);
        if (known == null) {
            LockstepException blamed = blame.assign(error.copy(), version);
            weights.set(
                    ALL,
                    fault,
                    ErrorCodec.write(blamed, new ByteSink().putSigned(weight)).take());
            raised++;
            return;
        }
        ByteSource before = new ByteSource(known);
        long net = before.getSigned() + weight;
        if (net == 0) {
            weights.remove(ALL, fault);
        } else {
            weights.set(
                    ALL,
                    fault,
                    new ByteSink().putSigned(net).putRaw(before.getRemaining()).take());
        }
    }

    /**
     * Records an expression's errors for the rows that are 1 in {@code sound}, and sets those to 0, so that a row
     * raises one error.
     */
    public void collect(Batch input, Block result, String expression, long[] sound) {
        for (int row = 0; row < sound.length; row++) {
            LockstepException error = result.error(row);
            if (error != null && sound[row] == 1) {
                add(
                        error.with(Fact.EXPRESSION, expression),
                        input.encode(row, new RowWriter()),
                        input.version(row),
                        input.weight(row));
                sound[row] = 0;
            }
        }
    }

    /** Whether an error has arisen in this run, even one that has cancelled since. */
    public boolean anyRaised() {
        return raised > 0;
    }

    /** The first error up to a version that every operator has finished. */
    public Optional<VersionFailure> firstThrough(long version) {
        return anyRaised() ? first().filter(failure -> failure.version() <= version) : Optional.empty();
    }

    /** Hands over all errors with their weights, in version order, and forgets them. */
    public void drainTo(Sink sink) {
        weights.scan(ALL).forEachRemaining(fault -> {
            ByteSource key = new ByteSource(fault.key());
            ByteSource value = new ByteSource(fault.value());
            long version = key.getLong();
            long weight = value.getSigned();
            sink.fault(key.getRemaining(), ErrorCodec.read(value), version, weight);
            weights.remove(ALL, fault.key());
        });
    }

    public Optional<VersionFailure> first() {
        Iterator<Entry> faults = weights.scan(ALL);
        if (!faults.hasNext()) {
            return Optional.empty();
        }
        Entry first = faults.next();
        ByteSource value = new ByteSource(first.value());
        value.getSigned();
        return Optional.of(new VersionFailure(new ByteSource(first.key()).getLong(), ErrorCodec.read(value)));
    }
}
