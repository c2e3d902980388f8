package dev.lockstep.operators.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.operators.internal.block.Batch;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.NodeState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Runs a plan over one span of versions. All that lasts between runs is in the transaction's state. */
public final class Dataflow implements AutoCloseable {
    /** Nodes below this number belong to the caller. */
    public static final int FIRST_NODE = 1;

    /** Rises whenever an operator changes what it stores. */
    private static final int STATE_LAYOUT = 1;

    /** Opens the span's changes of a table or view. It is asked once for each scan, from left to right. */
    @FunctionalInterface
    public interface Inputs {
        VersionedChanges open(Relation relation);
    }

    /** Takes the changes of the result. */
    public interface Output {
        void add(byte[] row, long weight);

        /** The rows since the last call are all of this version's. A version without rows is passed over. */
        void endVersion(long version);
    }

    /** An error in the committed state of a version. All versions before it have reached the output. */
    public record Failure(long version, LockstepException error) {}

    private final FlowTransaction transaction;
    private final Inputs inputs;
    private final OptionalLong basis;
    private final Faults faults;
    private final List<Changes> opened = new ArrayList<>();
    private int nextNode = Faults.NODE + 1;
    private long rowsMoved;

    /** With a basis, the state is empty, and the rows that need no input come at that version. */
    Dataflow(FlowTransaction transaction, Inputs inputs, OptionalLong basis, Faults faults) {
        this.transaction = transaction;
        this.inputs = inputs;
        this.basis = basis;
        this.faults = faults;
    }

    /** Computes how the result follows the changes of its inputs. A {@link Loader} has computed where it starts. */
    public static Optional<Failure> maintain(Plan plan, FlowTransaction transaction, Inputs inputs, Output output) {
        try (Dataflow dataflow =
                new Dataflow(transaction, inputs, OptionalLong.empty(), Faults.byVersion(transaction))) {
            return dataflow.run(plan, output);
        }
    }

    /** Equal for two plans if one can go on with the other's state. */
    public static Digest fingerprint(Plan plan) {
        return Digest.of((STATE_LAYOUT + " " + plan).getBytes(UTF_8));
    }

    private Optional<Failure> run(Plan plan, Output output) {
        Input result = resultOf(plan);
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

    Input resultOf(Plan plan) {
        return new Input(open(plan));
    }

    /** The rows that all operators have passed on so far, as a measure of work. */
    long rowsMoved() {
        return rowsMoved;
    }

    private Operator open(Plan plan) {
        Operator operator = operatorFor(plan);
        return () -> {
            Batch batch = operator.next();
            rowsMoved += batch == null ? 0 : batch.size();
            return batch;
        };
    }

    private Operator operatorFor(Plan plan) {
        if (plan instanceof Plan.Scan scan) {
            VersionedChanges changes = inputs.open(scan.relation());
            opened.add(changes);
            return new Scan(scan, changes, faults);
        } else if (plan instanceof Plan.Filter filter) {
            return new Filter(filter, open(filter.input()), faults);
        } else if (plan instanceof Plan.Project project) {
            return new Project(project, open(project.input()), faults);
        } else if (plan instanceof Plan.UnionAll union) {
            return new UnionAll(union, union.inputs().stream().map(this::open).toList());
        } else if (plan instanceof Plan.Join join) {
            return new Join(join, open(join.left()), open(join.right()), newState(), newState(), faults);
        } else if (plan instanceof Plan.Aggregate aggregate) {
            return new Aggregate(aggregate, open(aggregate.input()), newState(), basis, faults);
        } else if (plan instanceof Plan.SingleRow) {
            return new ArrayDeque<>(basis.stream().mapToObj(Batch::singleRow).toList())::poll;
        }
        throw new IllegalArgumentException("no operator for " + plan);
    }

    private NodeState newState() {
        return transaction.state(nextNode++);
    }

    @Override
    public void close() {
        opened.forEach(Changes::close);
    }
}
