package dev.lockstep.core.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.Tally;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.error.ErrorClass;
import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.operators.internal.Dataflow;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.operators.internal.plan.Query;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.revisions.internal.ImageSchedule;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Keeps one view in step with the log. It is the one writer of the view's operator state and revision files. */
final class MaintainedView implements AutoCloseable {
    /** A view that is behind publishes at least this often. */
    private static final long VERSIONS_PER_STEP = 1 << 15;

    private final int owner;
    private final ViewDescriptor descriptor;
    private final PublishedView published;
    private final Plan plan;
    private final Digest fingerprint;
    private final boolean stateFitsPlan;
    private final Map<RelationName, ViewInput> inputs = new HashMap<>();
    private final Storage storage;
    private final CommitIndex commits;
    private final Settings settings;
    private final RevisionWriter writer;
    /** The last version that the operator state reflects. It is below the basis until the backfill is done. */
    private long version;

    private boolean resumed;

    MaintainedView(
            StoredView stored,
            PublishedView published,
            Function<Relation, ViewInput> inputFor,
            Storage storage,
            CommitIndex commits,
            Settings settings) {
        Query query = stored.query();
        query.reads().forEach(relation -> inputs.put(relation.name(), inputFor.apply(relation)));
        this.owner = stored.owner();
        this.descriptor = stored.descriptor();
        this.published = published;
        this.plan = query.plan();
        this.fingerprint = Dataflow.fingerprint(plan);
        this.storage = storage;
        this.commits = commits;
        this.settings = settings;
        ViewCheckpoint checkpoint;
        try (FlowTransaction transaction =
                storage.begin(owner, storage.lastCommit().version())) {
            checkpoint = ViewCheckpoint.load(transaction)
                    .orElse(new ViewCheckpoint(descriptor.basis() - 1, Totals.NONE, fingerprint));
        }
        this.version = checkpoint.version();
        this.stateFitsPlan = checkpoint.planFingerprint().equals(fingerprint);
        this.writer = new RevisionWriter(
                published,
                checkpoint.totals(),
                new ImageSchedule(published, storage.scratch(), settings.images(), settings.notices()));
    }

    ViewInput asInput() {
        return new ViewInput.Parent(published, writer, storage.scratch());
    }

    /** Publishes a revision for every version up to a durable one, or fails at the first that has none. */
    void catchUp(long target) {
        long reachable = target;
        for (ViewInput input : inputs.values()) {
            reachable = Math.min(reachable, input.finalVersion().orElse(target));
        }
        long span = VERSIONS_PER_STEP;
        while ((!resumed || version < reachable) && !writer.hasFailed()) {
            long through = version < descriptor.basis() ? descriptor.basis() : Math.min(reachable, version + span);
            try {
                if (resumed) {
                    step(through);
                } else {
                    resume();
                }
            } catch (RuntimeException e) {
                LockstepException error = ownError(e);
                // Such an error names no version, so the span is halved until it is the one to blame.
                span = resumed && error.code() != ErrorCode.REPLAY_DIVERGED ? (through - version) / 2 : 0;
                if (span == 0) {
                    fail(error);
                }
            }
        }
        if (reachable < target && !writer.hasFailed()) {
            fail(ErrorCode.PARENT_FAILED.error("a view that this one reads has failed"));
        }
    }

    /** What went wrong as this view's error. A fault of the storage is thrown on, since it is no one view's. */
    private static LockstepException ownError(RuntimeException thrown) {
        if (thrown instanceof LockstepException error) {
            if (error.code().errorClass() != ErrorClass.BUG) {
                throw error;
            }
            return error;
        }
        return thrown instanceof ArithmeticException
                ? ErrorCode.VALUE_OUT_OF_RANGE.error("the view has more rows than a bigint can count")
                : ErrorCode.INTERNAL.error(thrown + " at "
                        + Stream.of(thrown.getStackTrace()).limit(5).toList());
    }

    /** Goes on from the checkpoint, which also restores a head that was lost. */
    private void resume() {
        if (!stateFitsPlan) {
            rederiveState();
        }
        writer.publishThrough(descriptor.revisionAt(version));
        resumed = true;
    }

    /** Takes one batch of versions through the operators, in one transaction. */
    private void step(long through) {
        boolean isBasis = version < descriptor.basis();
        Optional<Dataflow.Failure> failure = Optional.empty();
        if (isBasis || inputs.values().stream().anyMatch(input -> input.changedAfter(version))) {
            try (FlowTransaction transaction = storage.begin(owner, version + 1);
                    Consolidator delta = storage.consolidator(descriptor.schema())) {
                DeltaAppender output = new DeltaAppender(delta);
                failure = isBasis
                        ? backfill(transaction, output)
                        : Dataflow.maintain(
                                plan, transaction, relation -> input(relation).changes(version, through), output);
                if (failure.isEmpty()) {
                    transaction.commit();
                }
            }
        }
        version = failure.map(at -> at.version() - 1).orElse(through);
        writer.publishThrough(descriptor.revisionAt(version));
        failure.ifPresent(at -> fail(at.error()));
    }

    private Optional<Dataflow.Failure> backfill(FlowTransaction transaction, Dataflow.Output output) {
        Progress progress = new Progress("backfill of " + descriptor.name(), settings);
        Dataflow.Inputs rows = relation -> VersionedChanges.at(
                transaction.version(), progress.counting(input(relation).rows(transaction)));
        return Dataflow.backfill(plan, transaction, rows, output);
    }

    /** Another release planned the view differently, so its state is computed anew and must give the same rows. */
    private void rederiveState() {
        Tally tally = new Tally();
        try (FlowTransaction transaction = storage.begin(owner, version)) {
            transaction.clearState();
            if (backfill(transaction, (row, weight) -> tally.add(Change.of(row, weight)))
                            .isPresent()
                    || !tally.yields(writer.totals())) {
                throw ErrorCode.REPLAY_DIVERGED.error(
                        "this release computes other rows than those that were published");
            }
            transaction.commit();
        }
    }

    private ViewInput input(Relation relation) {
        return requireNonNull(inputs.get(relation.name()));
    }

    /** Pairs and orders each version's rows, and appends them as its delta. */
    private final class DeltaAppender implements Dataflow.Output {
        private final Consolidator rows;

        DeltaAppender(Consolidator rows) {
            this.rows = rows;
        }

        @Override
        public void add(byte[] row, long weight) {
            rows.add(row, weight);
        }

        @Override
        public void endVersion(long ended) {
            writer.append(descriptor.revisionAt(ended), rows.delta());
            rows.clear();
        }
    }

    private void fail(LockstepException error) {
        long revision = writer.head().revision() + 1;
        long failedVersion = descriptor.versionOf(revision);
        error.with(Fact.VIEW, descriptor.name()).with(Fact.REVISION, revision);
        if (failedVersion <= commits.lastVersion()) {
            error.with(Fact.TRANSACTION, commits.get(failedVersion).transaction());
        }
        commits.sync();
        writer.fail(error);
        try (FlowTransaction transaction =
                storage.begin(owner, storage.lastCommit().version())) {
            transaction.clearState();
            transaction.commit();
        }
        settings.notices()
                .accept("view " + descriptor.name() + " failed at revision " + revision + ": " + error.getMessage());
    }

    /** Makes the revision files durable, and notes in the state how far it has got. A checkpoint must follow. */
    void prepareCheckpoint() {
        if (!writer.hasFailed()) {
            writer.sync();
            try (FlowTransaction transaction = storage.begin(owner, version)) {
                new ViewCheckpoint(version, writer.totals(), fingerprint).save(transaction);
                transaction.commit();
            }
        }
    }

    @Override
    public void close() {
        writer.close();
    }
}
