package dev.lockstep.core.internal.view;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.StateOwners;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.hooks.HookPhase;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.store.Progress;
import dev.lockstep.format.Repair;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.RevisionAssembler;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.operators.internal.ChunkLoader;
import dev.lockstep.operators.internal.Dataflow;
import dev.lockstep.operators.internal.PlanMeter;
import dev.lockstep.operators.internal.SourceLookup;
import dev.lockstep.operators.internal.stream.VersionFailure;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.revisions.internal.ConversionWriter;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a view's plan. It is the one writer of the view's operator state and deltas. Each method takes one step and
 * commits it, or throws and leaves the state as it was.
 */
final class ViewComputation implements AutoCloseable {
    private final ViewContext engine;
    private final StateOwners owners;
    private final Supplier<StoredView> stored;
    private final long generationStart;
    private final Query query;
    private final Digest fingerprint;
    private final Map<RelationName, ViewInput> inputs;
    private final SourceLookup lookup;
    private final RevisionWriter writer;
    private final Progress progress;
    private long version;
    private @Nullable Backfill backfill;
    private @Nullable PlanMeter meter;
    /** Where a loaded backfill's rows go: into revision 0, or to be compared with a revision that is published. */
    private RevisionAssembler.@Nullable OpenDelta firstRevision;

    private @Nullable ConversionWriter conversion;
    private final DeltaDigester recomputed = new DeltaDigester();

    /** @param stored gives the view as the catalog has it now */
    ViewComputation(
            Supplier<StoredView> stored,
            Generation generation,
            Map<RelationName, ViewInput> inputs,
            RevisionWriter writer,
            ViewCheckpoint start,
            ViewContext engine) {
        this.stored = stored;
        this.engine = engine;
        this.generationStart = generation.firstVersion();
        this.owners = generation.owners();
        this.query = stored.get().runnableQuery(generation, engine.settings().functions());
        this.fingerprint = Dataflow.fingerprint(query.plan());
        this.inputs = new HashMap<>(inputs);
        if (query.readsClock()) {
            this.inputs.put(ClockRelation.RELATION.name(), new ClockInput(engine.commits()));
        }
        this.lookup = new StoredTableLookup(generation.inputs());
        this.writer = writer;
        this.progress = new Progress("backfill of " + view().name(), engine.settings());
        this.version = start.version();
        Optional<Backfill.Place> place = start.backfill();
        if (!generation.canUseState(start.planFingerprint(), fingerprint)) {
            // Another release planned the view differently, so its state is computed anew.
            clearState();
            place = Optional.of(Backfill.Place.START);
        }
        Optional<Repair> repair = repairAhead();
        long at = repair.map(Repair::lastVersion).orElse(Math.max(version, view().basis()));
        this.backfill = place.map(from -> new Backfill(
                        query,
                        engine.storage(),
                        owners,
                        at,
                        (relation, within) -> input(relation).rows(at, within),
                        from))
                .orElse(null);
        if (backfill != null && repair.isPresent() && !converts(repair.get())) {
            long published = view().revisionAt(version);
            backfill.subtract(within -> InputRows.ofView(writer.rows(published), within));
        }
    }

    private ViewDescriptor view() {
        return stored.get().descriptor();
    }

    /** The repair that this generation starts with, until it is published. */
    private Optional<Repair> repairAhead() {
        return version > 0 && generationStart > version ? view().repairCovering(version + 1) : Optional.empty();
    }

    /** Whether a repair gives the rows another encoding, so that their bytes cannot be compared with the published ones. */
    private boolean converts(Repair repair) {
        return view().conversionAt(view().revisionAt(repair.lastVersion())).isPresent();
    }

    private void clearState() {
        for (int owner : List.of(owners.operators(), owners.result())) {
            try (FlowTransaction transaction =
                    engine.storage().begin(owner, engine.storage().lastCommit().version())) {
                transaction.clearState();
                transaction.commit();
            }
        }
    }

    ViewCheckpoint checkpoint() {
        return new ViewCheckpoint(
                version,
                writer.totals(),
                fingerprint,
                Optional.ofNullable(backfill).map(Backfill::place));
    }

    boolean isBackfilling() {
        return backfill != null;
    }

    void meterWith(PlanMeter planMeter) {
        meter = planMeter;
    }

    void backfillSome(long maxRows) {
        Backfill running = requireNonNull(backfill);
        running.meterWith(meter);
        running.lookUpWith(lookup);
        int stepSize = engine.settings().stepSize();
        boolean isLoaded = running.load(stepSize);
        progress.report(
                running.place().rowsRead(), isLoaded ? "rows read, and the result is being written" : "rows so far");
        if (!isLoaded) {
            return;
        }
        Optional<Repair> repair = repairAhead();
        if (repair.isPresent()) {
            publishRepair(running, repair.get(), maxRows);
            return;
        }
        if (version == 0 && firstRevision == null) {
            requireWithin(maxRows, running.place().resultRows(), 0);
            firstRevision = writer.begin(0);
        }
        if (running.handOver(stepSize, firstRevision == null ? recomputed::add : firstRevision::add)) {
            finishBackfill(running);
        }
    }

    /**
     * Publishes a repair's delta in one step, whose work follows the size of the delta, as a transaction's does. A
     * conversion reads all rows, and so takes many steps.
     */
    private void publishRepair(Backfill loaded, Repair repair, long maxRows) {
        if (converts(repair)) {
            long revision = view().revisionAt(repair.lastVersion());
            if (conversion == null) {
                requireWithin(maxRows, loaded.place().resultRows(), revision);
                conversion = writer.beginConversion(revision, loaded.result());
            }
            if (!conversion.writeSome(engine.settings().stepSize())) {
                return;
            }
        } else {
            try (Consolidator delta = engine.storage().consolidator(query.schema())) {
                DeltaAppender appender = new DeltaAppender(delta, maxRows);
                loaded.forEachDifference(appender::add);
                appender.endVersion(repair.lastVersion());
            }
        }
        publish(repair.lastVersion());
        close();
    }

    private void finishBackfill(Backfill finished) {
        if (firstRevision != null) {
            firstRevision.end();
            publish(view().basis());
        } else if (!recomputed.yields(writer.totals())) {
            throw ErrorCode.REPLAY_DIVERGED.error("this release computes other rows than those that were published");
        }
        if (finished.place().rowsRead() > engine.settings().stepSize()) {
            progress.finish(finished.place().rowsRead());
        }
        close();
    }

    /** Takes the versions up to one through the operators, in one transaction. It stops before one that has an error. */
    Optional<LockstepException> maintain(long through, long maxRows) {
        Optional<VersionFailure> failure = Optional.empty();
        if (inputs.values().stream().anyMatch(input -> input.changedAfter(version))) {
            try (FlowTransaction transaction = engine.storage().begin(owners.operators(), version + 1);
                    Consolidator delta = engine.storage().consolidator(query.schema())) {
                failure = Dataflow.maintain(
                        query.plan(),
                        transaction,
                        relation -> input(relation).changes(version, through),
                        lookup,
                        new DeltaAppender(delta, maxRows),
                        meter);
                if (failure.isEmpty()) {
                    transaction.commit();
                }
            }
        }
        if (failure.isEmpty()) {
            publish(through);
        } else if (failure.get().version() > version + 1) {
            maintain(failure.get().version() - 1, maxRows);
        }
        return failure.map(VersionFailure::error);
    }

    /** Whether a tick would change the view or fail it. This commits nothing. */
    boolean wouldChangeAt(Instant time) {
        if (isBackfilling()) {
            // The state is of another release's plan, and the next version has it computed anew.
            return true;
        }
        ClockInput clock = new ClockInput(engine.commits());
        try (FlowTransaction transaction = engine.storage().begin(owners.operators(), version);
                Consolidator delta = engine.storage().consolidator(query.schema())) {
            Dataflow.Inputs tick = relation ->
                    relation.equals(ClockRelation.RELATION) ? clock.tickAfter(version, time) : VersionedChanges.none();
            return Dataflow.maintain(query.plan(), transaction, tick, lookup, delta::add, null)
                            .isPresent()
                    || delta.delta().next() != null;
        }
    }

    /** Loads the next version, so that its error names the row that raised it. The state is of no use afterwards. */
    Optional<LockstepException> traceNextVersion() {
        try (FlowTransaction transaction = engine.storage().begin(owners.operators(), version + 1)) {
            ChunkLoader loader = ChunkLoader.ofFailure(query.plan(), transaction);
            loader.lookUpWith(lookup);
            for (ChunkLoader.Feed feed : loader.feeds()) {
                try (Changes changes = input(feed.relation()).changes(version, version + 1)) {
                    ChangeChunk chunk;
                    do {
                        chunk = ChangeChunk.of(changes, engine.settings().stepSize());
                        loader.load(feed, chunk.changes());
                        transaction.commit();
                    } while (!chunk.isLast());
                }
            }
            return loader.fault();
        }
    }

    private void publish(long through) {
        long shown = writer.head().revision();
        long newest = view().revisionAt(through);
        show(HookPhase.BEFORE, shown, newest);
        writer.publishThrough(newest);
        show(HookPhase.AFTER, shown, newest);
        version = through;
        for (Repair repair : view().repairs()) {
            if (repair.lastVersion() <= through && view().revisionAt(repair.lastVersion()) > shown) {
                engine.settings()
                        .notices()
                        .accept("View " + view().name() + " is repaired at revision "
                                + view().revisionAt(repair.lastVersion()) + ", because " + repair.cause() + ".");
            }
        }
    }

    /** Shows the revisions after one, up to and with another, each under its own columns. */
    private void show(HookPhase phase, long after, long through) {
        Interceptors interceptors = engine.settings().interceptors();
        if (interceptors.views().isEmpty() || !stored.get().is(Listing.Role.HOLDER)) {
            return;
        }
        for (long shown = after; shown < through; ) {
            long next = shown + 1;
            Schema schema = view().schemaAt(next);
            Optional<ColumnChange> change = view().columnChangeAt(next);
            while (change.isEmpty()
                    && next < through
                    && view().columnChangeAt(next + 1).isEmpty()) {
                next++;
            }
            interceptors.show(
                    phase,
                    view().name(),
                    change.map(ColumnChange::from).orElse(schema),
                    schema,
                    change.isPresent()
                            ? writer.typedDelta(next)
                            : writer.changes(view(), view().versionOf(shown), view().versionOf(next)));
            shown = next;
        }
    }

    private ViewInput input(Relation relation) {
        return requireNonNull(inputs.get(relation.name()));
    }

    /**
     * Refuses a new revision with too many rows. A revision that is being replayed passes, even if the limit has been
     * lowered since.
     */
    private void requireWithin(long maxRows, long rows, long revision) {
        if (rows > maxRows
                && revision > Math.max(writer.head().revision(), writer.totals().lastChanged())) {
            throw ErrorCode.BUDGET_EXCEEDED
                    .error("the view has more rows than it may")
                    .with(Fact.LIMIT, maxRows)
                    .with(Fact.NEED, rows);
        }
    }

    /** Pairs and orders each version's rows, and appends them as its delta. */
    private final class DeltaAppender implements Dataflow.Output {
        private final Consolidator rows;
        private final long maxRows;
        private long growth;

        DeltaAppender(Consolidator rows, long maxRows) {
            this.rows = rows;
            this.maxRows = maxRows;
        }

        @Override
        public void add(byte[] row, long weight) {
            rows.add(row, weight);
            growth = Math.addExact(growth, weight);
        }

        @Override
        public void endVersion(long ended) {
            if (growth > 0) {
                requireWithin(maxRows, Math.addExact(writer.totals().rows(), growth), view().revisionAt(ended));
            }
            writer.append(view().revisionAt(ended), rows.delta());
            rows.clear();
            growth = 0;
        }
    }

    @Override
    public void close() {
        try (Backfill unused = backfill;
                ConversionWriter unusedToo = conversion) {
            conversion = null;
            backfill = null;
            firstRevision = null;
        }
    }
}
