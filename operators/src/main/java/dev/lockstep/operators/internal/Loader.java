package dev.lockstep.operators.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Takes one version through a plan in parts, so that a backfill can pause between them. Operators are incremental, so
 * the parts add up to the whole in any order. An error that a part raises waits in the state, since a later part may
 * cancel it.
 */
public record Loader(Plan plan, FlowTransaction transaction, Dataflow.Output output) {
    private static final Faults.Blame NOBODY = (error, version) -> error;

    /** Gives empty state the rows that need no input, such as that of an ungrouped aggregate. */
    public void begin() {
        run(relation -> VersionedChanges.none(), OptionalLong.of(0), NOBODY);
    }

    /** Takes some changes of one input, and says whether they raised an error. */
    public boolean load(Relation input, List<Change> changes) {
        return run(only(input, changes, 0), OptionalLong.empty(), NOBODY);
    }

    /** As {@link #load}, but slower: each change travels as a version of its own, so that an error can name it. */
    public void trace(Relation input, List<Change> changes) {
        RowKeys keys = new RowKeys(input.schema());
        boolean hasOneRow = input.schema().orderColumns().isEmpty();
        run(only(input, changes, 1), OptionalLong.empty(), (error, index) -> {
            Change change = changes.get((int) index);
            byte[] row = requireNonNull(change.after() == null ? change.before() : change.after());
            return error.with(Fact.TABLE, input.name()).with(Fact.KEY, hasOneRow ? null : keys.describe(row));
        });
    }

    /** The first error that the parts so far have left. */
    public Optional<LockstepException> fault() {
        return Dataflow.faultsOf(transaction, NOBODY).first().map(Dataflow.Failure::error);
    }

    private boolean run(Dataflow.Inputs inputs, OptionalLong basis, Faults.Blame blame) {
        Faults faults = Dataflow.faultsOf(transaction, blame);
        try (Dataflow dataflow = new Dataflow(transaction, inputs, basis, faults)) {
            for (Input result = dataflow.resultOf(plan); result.hasRow(); result.advance()) {
                output.add(result.encode(), result.weight());
            }
        }
        return faults.anyRaised();
    }

    private static Dataflow.Inputs only(Relation input, List<Change> changes, int versionStep) {
        return relation -> !relation.equals(input)
                ? VersionedChanges.none()
                : new VersionedChanges() {
                    private int taken;

                    @Override
                    public @Nullable Change next() {
                        return taken < changes.size() ? changes.get(taken++) : null;
                    }

                    @Override
                    public long version() {
                        return (taken - 1L) * versionStep;
                    }
                };
    }
}
