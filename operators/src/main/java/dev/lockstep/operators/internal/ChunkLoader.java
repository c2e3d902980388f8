package dev.lockstep.operators.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.VersionFailure;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one version through a plan in parts, so that a backfill can pause between them. Operators are incremental, so
 * the parts add up to the whole in any order. An error that a part raises waits in the state, since a later part may
 * cancel it.
 */
public final class ChunkLoader {
    private static final int CHANGES_PER_TRACE = 8;
    private static final Dataflow.Inputs NO_CHANGES = relation -> VersionedChanges.none();
    /**
     * Limits the search for the row that raised an error to this multiple of the chunk's own cost, since a single
     * change can affect every row.
     */
    private static final int TRACE_COST_FACTOR = 16;

    /** Takes the result's changes, and can forget those of the part in hand. */
    public interface Target {
        Target NOWHERE = new Target() {
            @Override
            public void add(byte[] row, long weight) {}

            @Override
            public void discard() {}
        };

        void add(byte[] row, long weight);

        void discard();
    }

    /** One scan of the plan, by its place among them. */
    public record Feed(int scan, Relation relation) {}

    private record Run(long rowsMoved, boolean raisedError) {}

    private final PlanNode plan;
    private final FlowTransaction transaction;
    private final Target target;
    private final boolean isBackfill;
    private @Nullable PlanMeter meter;
    private SourceLookup lookup = SourceLookup.NONE;

    private ChunkLoader(PlanNode plan, FlowTransaction transaction, Target target, boolean isBackfill) {
        this.plan = plan;
        this.transaction = transaction;
        this.target = target;
        this.isBackfill = isBackfill;
    }

    /** For a view's first version: {@link #begin}, {@link #load} and {@link #release}, with a commit after each call. */
    public static ChunkLoader ofBackfill(PlanNode plan, FlowTransaction transaction, Target target) {
        return new ChunkLoader(plan, transaction, target, true);
    }

    /** For a later version, to find the row that makes it fail: only {@link #load}, with a commit after each call. */
    public static ChunkLoader ofFailure(PlanNode plan, FlowTransaction transaction) {
        return new ChunkLoader(plan, transaction, Target.NOWHERE, false);
    }

    /** Gives users' operators their source rows, all at the transaction's version. */
    public void lookUpWith(SourceLookup sourceLookup) {
        lookup = sourceLookup;
    }

    private OperatorBuilder builder(Dataflow.Inputs inputs, OptionalLong basis, WeightedErrors faults) {
        OperatorBuilder builder = new OperatorBuilder(transaction, inputs, basis, faults, isBackfill);
        // The versions that rows carry here only number the changes.
        builder.lookUpWith((table, key, unused) -> lookup.row(transaction, table, key));
        return builder;
    }

    public void meterWith(@Nullable PlanMeter planMeter) {
        meter = planMeter;
    }

    /**
     * The scans in the order in which to load them. Those that reach a join through an aggregate come first, the one
     * with the fewest grouping columns soonest. Loaded later, each chunk would change their totals and so redo the join
     * for all rows so far.
     */
    public List<Feed> feeds() {
        try (OperatorBuilder builder =
                builder(NO_CHANGES, OptionalLong.empty(), WeightedErrors.byVersion(transaction))) {
            builder.resultOf(plan);
            List<OperatorBuilder.Source> scans = builder.sources();
            return IntStream.range(0, scans.size())
                    .boxed()
                    .sorted(Comparator.comparingInt(scan -> scans.get(scan).rank()))
                    .map(scan -> new Feed(scan, scans.get(scan).relation()))
                    .toList();
        }
    }

    /** Once all is loaded, passes on about so many of the rows that were held back, and says whether there were any. */
    public boolean release(int rows) {
        WeightedErrors faults = WeightedErrors.ofOneVersion(transaction, (error, version) -> error);
        try (OperatorBuilder builder = builder(NO_CHANGES, OptionalLong.empty(), faults)) {
            RowCursor result = builder.resultOf(plan, meter);
            boolean holdsRows = builder.barriers().stream().anyMatch(barrier -> barrier.release(rows));
            drain(result);
            return holdsRows;
        }
    }

    /** Emits the rows that need no input, such as the one row of an ungrouped aggregate. The state must be empty. */
    public void begin() {
        run(NO_CHANGES, OptionalLong.of(0), (error, version) -> error);
    }

    /** Takes some changes of one scan, and gives the number of rows that the operators moved for them. */
    public long load(Feed feed, List<Change> changes) {
        Run plain = together(feed, changes);
        if (plain.raisedError()) {
            transaction.discard();
            target.discard();
            trace(feed, changes, TRACE_COST_FACTOR * plain.rowsMoved());
        }
        return plain.rowsMoved();
    }

    private Run together(Feed feed, List<Change> changes) {
        return run(
                only(feed, changes, 0),
                OptionalLong.empty(),
                (error, version) -> error.with(Fact.TABLE, feed.relation().name()));
    }

    /** Loads each change under a version number of its own, so that an error can name the row that raised it. */
    private void trace(Feed feed, List<Change> changes, long maxRows) {
        RowKeys keys = new RowKeys(feed.relation().schema());
        boolean hasOneRow = feed.relation().schema().orderColumns().isEmpty();
        int done = 0;
        for (long rows = 0; rows <= maxRows && done < changes.size(); ) {
            List<Change> some = changes.subList(done, Math.min(done + CHANGES_PER_TRACE, changes.size()));
            rows += run(only(feed, some, 1), OptionalLong.empty(), (error, index) -> {
                        Change change = some.get((int) index);
                        byte[] row = requireNonNull(change.after() == null ? change.before() : change.after());
                        return error.with(Fact.TABLE, feed.relation().name())
                                .with(Fact.KEY, hasOneRow ? null : keys.describe(row));
                    })
                    .rowsMoved();
            done += some.size();
        }
        together(feed, changes.subList(done, changes.size()));
    }

    /** The first error that the parts so far have left. */
    public Optional<LockstepException> fault() {
        return WeightedErrors.byVersion(transaction).first().map(VersionFailure::error);
    }

    private Run run(Dataflow.Inputs inputs, OptionalLong basis, WeightedErrors.Blame blame) {
        WeightedErrors faults = WeightedErrors.ofOneVersion(transaction, blame);
        try (OperatorBuilder builder = builder(inputs, basis, faults)) {
            drain(builder.resultOf(plan, meter));
            return new Run(builder.rowsMoved(), faults.anyRaised());
        }
    }

    private void drain(RowCursor result) {
        for (; result.hasRow(); result.advance()) {
            target.add(result.encode(), result.weight());
        }
    }

    private static Dataflow.Inputs only(Feed feed, List<Change> changes, int versionStep) {
        AtomicInteger opened = new AtomicInteger();
        return relation -> opened.getAndIncrement() != feed.scan()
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
