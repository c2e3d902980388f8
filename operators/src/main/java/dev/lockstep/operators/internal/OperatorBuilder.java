package dev.lockstep.operators.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.operators.internal.aggregate.Aggregate;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.operators.internal.user.LookedUpTable;
import dev.lockstep.operators.internal.user.UserOperatorRunner;
import dev.lockstep.operators.internal.window.Window;
import dev.lockstep.plan.internal.JoinIndex;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.NodeState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds the operators of a plan for one run, and hands out their state. It goes through a plan in a fixed order, inputs
 * first, so each operator finds its state again.
 */
final class OperatorBuilder implements AutoCloseable {
    /** A scan that is opened, and how soon a backfill should load it. */
    record Source(Relation relation, int rank) {}

    /**
     * Where a node is in its plan: whether it is beneath a join, the fewest grouping columns of an aggregate between it
     * and a join, and the recursion whose step it is part of.
     */
    private record Place(boolean isJoined, int rank, Recursive.@Nullable Loop loop) {
        static final Place TOP = new Place(false, Integer.MAX_VALUE, null);

        Place below(PlanNode plan) {
            return new Place(
                    isJoined || plan instanceof PlanNode.Join || plan instanceof PassThrough.Threshold,
                    isJoined && plan instanceof PlanNode.Aggregate totals
                            ? Math.min(rank, totals.groupBy().size())
                            : rank,
                    loop);
        }

        Place within(Recursive.@Nullable Loop newLoop) {
            return new Place(isJoined, rank, newLoop);
        }
    }

    /** The node that holds a shared join index, and how many joins use it so far. */
    private record Index(int node, int users) {}

    private final FlowTransaction transaction;
    private final Dataflow.Inputs inputs;
    private final OptionalLong basis;
    private final WeightedErrors faults;
    private final boolean isBackfill;
    private final List<Changes> opened = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final List<BackfillBarrier> barriers = new ArrayList<>();
    private final Map<Integer, Tee> tees = new HashMap<>();
    private final Map<List<Object>, Index> indexes = new HashMap<>();
    private int nextNode = WeightedErrors.NODE + 1;
    private long rowsMoved;
    private @Nullable PlanMeter meter;
    private LookedUpTable.Reader lookups;

    /** @param basis is present if the state is empty. The rows that need no input are then emitted at that version. */
    OperatorBuilder(
            FlowTransaction transaction,
            Dataflow.Inputs inputs,
            OptionalLong basis,
            WeightedErrors faults,
            boolean isBackfill) {
        this.transaction = transaction;
        this.inputs = inputs;
        this.basis = basis;
        this.faults = faults;
        this.isBackfill = isBackfill;
        this.lookups = (table, key, version) -> SourceLookup.NONE.row(transaction, table, key);
    }

    /** Call it before {@link #resultOf}. */
    void lookUpWith(LookedUpTable.Reader reader) {
        lookups = reader;
    }

    RowCursor resultOf(PlanNode plan) {
        return new RowCursor(build(plan, Place.TOP).get());
    }

    RowCursor resultOf(PlanNode plan, @Nullable PlanMeter planMeter) {
        meter = planMeter;
        if (meter != null) {
            meter.beginBuild();
        }
        return resultOf(plan);
    }

    List<Source> sources() {
        return sources;
    }

    /** The barriers of a backfill, each after those that feed it. */
    List<BackfillBarrier> barriers() {
        return barriers;
    }

    /** The rows that all operators have passed on so far, as a measure of work. */
    long rowsMoved() {
        return rowsMoved;
    }

    /**
     * Gives a supplier because the operators of a recursion's step are made anew for each pass. All others are made
     * once.
     */
    private Supplier<Operator> build(PlanNode plan, Place place) {
        Recursive.Loop loop = place.loop;
        if (loop != null && !PlanNode.Feedback.isReadBy(plan)) {
            return loop.imported(build(plan, place.within(null)).get(), plan.types());
        }
        Supplier<Operator> maker =
                meter == null ? makerFor(plan, place) : meter.around(plan, () -> makerFor(plan, place), () -> nextNode);
        if (loop != null) {
            return () -> counted(maker.get());
        }
        Operator operator = counted(maker.get());
        return () -> operator;
    }

    private Operator counted(Operator operator) {
        return () -> {
            Batch batch = operator.next();
            rowsMoved += batch == null ? 0 : batch.size();
            transaction.countBatch();
            return batch;
        };
    }

    private Supplier<Operator> makerFor(PlanNode plan, Place place) {
        Place below = place.below(plan);
        if (plan instanceof PlanNode.Scan scan) {
            VersionedChanges changes = open(scan.relation(), place);
            return () -> new Scan(scan, changes, faults);
        } else if (plan instanceof PlanNode.Values values) {
            return () -> new Values(values, basis);
        } else if (plan instanceof PlanNode.Project project) {
            Supplier<Operator> input = build(project.input(), below);
            return () -> new Project(project, input.get(), faults);
        } else if (plan instanceof PlanNode.UnionAll union) {
            List<Supplier<Operator>> branches = Lists.map(union.inputs(), input -> build(input, below));
            return () -> new UnionAll(union, Lists.map(branches, Supplier::get));
        } else if (plan instanceof PlanNode.Join join) {
            return join(join, below);
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return aggregate(aggregate, place);
        } else if (plan instanceof PlanNode.Recursive recursive) {
            return recursive(recursive, below);
        } else if (plan instanceof PlanNode.UserOperator operator) {
            return userOperator(operator, below);
        } else if (plan instanceof PlanNode.Feedback) {
            return requireNonNull(place.loop)::feedback;
        } else if (plan instanceof PassThrough.Shared shared) {
            return tee(shared, below)::newReader;
        }
        return passThrough((PassThrough) plan, below);
    }

    private VersionedChanges open(Relation relation, Place place) {
        VersionedChanges changes = inputs.open(relation);
        opened.add(changes);
        sources.add(new Source(relation, place.rank));
        return changes;
    }

    private Supplier<Operator> userOperator(PlanNode.UserOperator plan, Place below) {
        FunctionDeclaration declared = plan.function().declaration();
        List<SortKey> order = Lists.map(
                Lists.concat(declared.partition(), Lists.range(0, plan.input().width())), SortKey::ascending);
        Supplier<Operator> input = behindBarrier(build(plan.input(), below), plan.input(), order, below);
        List<LookedUpTable> tables = new ArrayList<>();
        for (PlanNode.Scan table : plan.lookups()) {
            // A backfill reads the tables at one version, so it has no changes of them to follow.
            VersionedChanges changes = isBackfill ? VersionedChanges.none() : open(table.relation(), below);
            tables.add(new LookedUpTable(table.relation(), declared.lookups().get(tables.size()), lookups, changes));
        }
        UserOperatorRunner.Nodes nodes = new UserOperatorRunner.Nodes(newState(), newState(), newScratch());
        return () -> new UserOperatorRunner(plan, input.get(), tables, nodes, faults);
    }

    private Supplier<Operator> passThrough(PassThrough plan, Place below) {
        Supplier<Operator> input = build(plan.input(), below);
        if (plan instanceof PlanNode.Filter filter) {
            return () -> new Filter(filter, input.get(), faults);
        } else if (plan instanceof PassThrough.Unnest unnest) {
            return () -> new Unnest(unnest, input.get());
        } else if (plan instanceof PassThrough.Repeat repeat) {
            return () -> new Repeat(repeat, input.get());
        }
        NodeState state = newState();
        if (plan instanceof PassThrough.Copies copies) {
            return () -> new NumberCopies(copies, input.get(), state);
        } else if (plan instanceof PassThrough.TopK top) {
            return () -> new TopK(top, input.get(), state);
        } else if (plan instanceof PassThrough.Unique unique) {
            return () -> new Unique(unique, input.get(), state, faults);
        } else if (plan instanceof PassThrough.Threshold threshold) {
            Supplier<Operator> source = build(threshold.source(), below);
            return () -> new Threshold(threshold, input.get(), source.get(), state, faults);
        }
        PassThrough.Window window = (PassThrough.Window) plan;
        List<SortKey> order = Lists.concat(
                Lists.concat(Lists.map(window.partition(), SortKey::ascending), window.order()),
                window.frame().countsPeers() ? List.of() : window.ties());
        Supplier<Operator> sorted = behindBarrier(input, window.input(), order, below);
        NodeState changed = newScratch();
        return () -> new Window(window, sorted.get(), state, changed, faults);
    }

    private Supplier<Operator> join(PlanNode.Join join, Place below) {
        Supplier<Operator> left = build(join.left(), below);
        Supplier<Operator> right = build(join.right(), below);
        NodeState leftRows = index(JoinIndex.of(join, true));
        NodeState rightRows = index(JoinIndex.of(join, false));
        return () -> new Join(join, left.get(), right.get(), leftRows, rightRows, faults);
    }

    /**
     * The state of a join's index. Joins that share one pull at different paces but make the same writes, so each
     * writes to a scratch layer of its own, and only the first one's writes are committed.
     */
    private NodeState index(Optional<JoinIndex> wanted) {
        Optional<List<Object>> name = wanted.flatMap(JoinIndex::sharedName);
        if (name.isEmpty()) {
            return newState();
        }
        Index known = indexes.get(name.get());
        Index index = known == null ? new Index(nextNode++, 1) : new Index(known.node, known.users + 1);
        indexes.put(name.get(), index);
        return known == null ? transaction.state(index.node) : transaction.scratch(index.node, known.users - 1);
    }

    private Supplier<Operator> aggregate(PlanNode.Aggregate plan, Place place) {
        Supplier<Operator> input = build(plan.input(), place.below(plan));
        NodeState state = newState();
        Supplier<Operator> totals = () -> new Aggregate(plan, input.get(), state, basis, faults);
        // A backfill cannot load a shared input before the rows that its totals are joined to, so a barrier holds the
        // totals back.
        boolean loadsLate =
                place.isJoined && !plan.calls().isEmpty() && plan.contains(PassThrough.Shared.class::isInstance);
        return loadsLate ? behindBarrier(totals, plan, List.of(), place) : totals;
    }

    private Supplier<Operator> recursive(PlanNode.Recursive plan, Place below) {
        Recursive.Loop loop = new Recursive.Loop();
        Supplier<Operator> step = build(plan.step(), below.within(loop));
        // The step must not run before all that it reads is there, since a missing row may be what ends it.
        Supplier<Operator> base = behindBarrier(build(plan.base(), below), plan.base(), List.of(), below);
        RecursionRounds rounds = new RecursionRounds(plan.distinct(), newState(), newScratch());
        return () -> new Recursive(plan, base.get(), step, loop, rounds, faults);
    }

    private Tee tee(PassThrough.Shared shared, Place below) {
        Tee tee = tees.get(shared.number());
        if (tee == null) {
            tee = new Tee(build(shared.input(), below).get(), shared.types(), newScratch());
            tees.put(shared.number(), tee);
        }
        return tee;
    }

    private Supplier<Operator> behindBarrier(
            Supplier<Operator> input, PlanNode rows, List<SortKey> order, Place place) {
        NodeState state = newState();
        if (!isBackfill || place.loop != null) {
            return input;
        }
        BackfillBarrier barrier = new BackfillBarrier(input.get(), rows.types(), order, state);
        barriers.add(barrier);
        return () -> barrier;
    }

    private NodeState newState() {
        return transaction.state(nextNode++);
    }

    private NodeState newScratch() {
        return transaction.scratch(nextNode++, 0);
    }

    @Override
    public void close() {
        opened.forEach(Changes::close);
    }
}
