package dev.lockstep.core.internal.view;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.catalog.StateOwners;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.core.internal.store.Progress;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.revisions.internal.ViewHistory;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One identity of a view in a running engine. It decides how far the view may go, takes it there a step at a time, and
 * records the failure that stops it.
 */
public final class MaintainedView implements AutoCloseable {
    private final ViewContext engine;
    private final List<MaintainedView> parents;
    private final RevisionWriter writer;
    private final Progress catchingUp;
    private final ViewFailures failures;
    private final ViewPosition position;
    private StoredView stored;
    private Limits limits;

    /** Made at the view's first step, so that a view that is paused or has failed costs no planning. */
    private @Nullable ViewComputation computation;

    /** Whether the computation was planned before its generation's tables last changed. */
    private boolean hasOldPlan;

    private @Nullable Boolean readsClock;
    private @Nullable ViewMeter meter;
    /**
     * The newest version that a reader may have seen before this start. It can be later than the head, because a power
     * cut can undo the head's last moves.
     */
    private long owedVersion;
    /** While an error is being narrowed down to its version, the furthest that a step may go. */
    private long suspect = Long.MAX_VALUE;

    MaintainedView(StoredView stored, Limits limits, List<MaintainedView> parents, ViewContext engine) {
        this.engine = engine;
        this.stored = stored;
        this.limits = limits;
        this.parents = parents;
        this.failures = new ViewFailures(engine);
        this.catchingUp = new Progress("view " + stored.name(), engine.settings());
        this.position = new ViewPosition(stored, engine.storage());
        this.writer = RevisionWriter.open(
                engine.revisions(), stored.descriptor(), position.reached().totals(), engine.imageResources());
        if (stored.callsFunctions()) {
            // After a power cut the function may be absent or of another version, so no replay can be counted on.
            writer.syncBeforePublishing();
        }
    }

    /** Restores a head that a crash has lost, and works out which versions the view must publish again. */
    void recover() {
        if (!hasFailed() && position.version() > 0) {
            failures.attempt(() -> writer.publishThrough(descriptor().revisionAt(position.version())))
                    .ifPresent(this::fail);
        }
        boolean canReplay = functions().areInstalledFrom(position.generation());
        if (!canReplay && !hasFailed()) {
            failures.attempt(this::goOnFromFiles).ifPresent(this::fail);
        }
        owedVersion = hasFailed() || shownVersion() == 0 || !canReplay
                ? shownVersion()
                : stored.reach(engine.commits().lastVersion());
        parents.forEach(parent -> owedVersion = Math.min(owedVersion, parent.owedVersion));
    }

    /**
     * Without the functions that computed its revisions, a view cannot replay them after a crash. It takes them from its
     * files, and its state is computed anew when it can go on.
     */
    private void goOnFromFiles() {
        if (writer.skipReplay() && shownVersion() > position.version()) {
            position.startWithoutState(stored.generationAt(shownVersion()), shownVersion(), writer.totals());
        }
        functions().warnIfViewMustWait();
    }

    void follow(StoredView newStored, Limits newLimits) {
        ViewInputs before = position.generation().inputs();
        boolean hadBasis = descriptor().hasBasis();
        stored = newStored;
        limits = newLimits;
        writer.describe(descriptor());
        position.follow(stored);
        if (!before.equals(position.generation().inputs())) {
            hasOldPlan = computation != null;
            if (!hadBasis && meter != null) {
                startMetering();
            }
        }
        history().journal().limitSegments(limits.segmentBytes());
    }

    /** A view that cannot be planned gets no meter, and fails at its next step. */
    void startMetering() {
        Optional<LockstepException> unused =
                failures.attempt(() -> meter = new ViewMeter(stored, position.generation(), engine));
    }

    public Optional<ViewMeter> meter() {
        return Optional.ofNullable(meter);
    }

    public Head head() {
        return writer.head();
    }

    public StoredView stored() {
        return stored;
    }

    public ViewDescriptor descriptor() {
        return stored.descriptor();
    }

    public StateOwners owners() {
        return position.generation().owners();
    }

    public List<MaintainedView> parents() {
        return parents;
    }

    public ViewHistory history() {
        return writer.history();
    }

    public Optional<LockstepException> failure() {
        return writer.failure();
    }

    /** Why it stands still like a paused view, if its next step needs a Java function that is not installed as recorded. */
    public Optional<LockstepException> unavailableFunction() {
        return hasFailed() ? Optional.empty() : functions().mismatch(position.nextGeneration());
    }

    private RequiredFunctions functions() {
        return new RequiredFunctions(stored, engine.settings());
    }

    private boolean waitsForFunction() {
        return unavailableFunction().isPresent();
    }

    public boolean hasFailed() {
        return failure().isPresent();
    }

    /** The version of the newest visible revision, or 0. */
    public long shownVersion() {
        return writer.head().exists() ? descriptor().versionOf(writer.head().revision()) : 0;
    }

    /** The last version that a child can read. After a restart it is behind the head until the replay is done. */
    private long version() {
        return hasFailed() ? shownVersion() : position.version();
    }

    /** The newest version that a reader may have seen. The view must get there before it is paused or given up. */
    public long seenVersion() {
        return Math.max(shownVersion(), owedVersion);
    }

    /** Whether its files may lack revisions that its head promises. */
    public boolean isReplaying() {
        return version() < shownVersion();
    }

    public boolean isBackfilling() {
        return !hasFailed() && position.isBackfilling();
    }

    /** Whether its next revision is a repair. */
    public boolean isRepairing() {
        return position.isRepairing();
    }

    public boolean hasReached(long version) {
        return !hasFailed()
                && (!isBackfilling() || isRepairing() || waitsForFunction())
                && position.version() >= version;
    }

    /** Whether it has published again every revision that a reader may have seen before this start. */
    public boolean hasRecovered() {
        return hasFailed() || seenVersion() == 0 || hasReached(seenVersion());
    }

    /** The oldest version of its inputs that it will read. */
    public long neededVersion() {
        return hasFailed() ? Long.MAX_VALUE : position.neededAfter(position.version());
    }

    /** The oldest version of its inputs that it would read if the process crashed now. */
    public long durablyNeededVersion() {
        return hasFailed() ? Long.MAX_VALUE : position.neededAfter(position.durableVersion());
    }

    /** The oldest of its own versions from which it may go on after a crash. */
    public long durableVersion() {
        return hasFailed()
                ? Long.MAX_VALUE
                : Math.max(position.durableVersion(), descriptor().basis());
    }

    /** The last published version that it may reach, given its parents, its pause and its scheduled failure. */
    private long reach(long published) {
        long reach = stored.reach(published);
        for (MaintainedView parent : parents) {
            reach = Math.min(reach, parent.version());
        }
        return reach;
    }

    /** Why the next version can never be published. */
    private Optional<LockstepException> obstacle() {
        if (stored.ending().isPresent() && stored.ending().get().version() <= position.nextVersion()) {
            return Optional.of(stored.ending().get().cause().copy());
        }
        for (MaintainedView parent : parents) {
            if (parent.hasFailed() && parent.version() < position.nextVersion()) {
                return Optional.of(ErrorCode.PARENT_FAILED.error(
                        "the view " + parent.stored.name() + ", which this one reads, has failed"));
            }
        }
        return Optional.empty();
    }

    public boolean hasWork(long published) {
        return !hasFailed()
                && ((position.nextVersion() <= reach(published) && !waitsForFunction())
                        || obstacle().isPresent());
    }

    /** Takes one bounded step, if it has work: a chunk of its backfill, some versions, or its failure. */
    void step(long published, LongUnaryOperator limitAfter) {
        Optional<LockstepException> obstacle = obstacle();
        if (obstacle.isPresent()) {
            fail(obstacle.get());
            return;
        }
        enterGeneration(position.nextGeneration());
        long through = isBackfilling()
                ? 0
                : Math.min(
                        Math.min(reach(published), Math.min(suspect, position.lastBeforeRepair())),
                        limitAfter.applyAsLong(position.version()));
        Optional<LockstepException> error = failures.attempt(() -> {
            if (meter == null) {
                compute(through);
            } else {
                meter.measure(computation(), this::shownVersion, () -> compute(through));
            }
        });
        suspect = position.version() >= suspect ? Long.MAX_VALUE : suspect;
        if (error.isEmpty() || hasFailed()) {
            reportLag(published);
        } else if (isBackfilling()
                || computation == null
                || through <= position.version() + 1
                || error.get().code() == ErrorCode.REPLAY_DIVERGED) {
            fail(error.get());
        } else {
            // The error names no version, so the span is halved until only the failing version is left.
            suspect = position.version() + (through - position.version()) / 2;
        }
    }

    private void enterGeneration(Generation next) {
        if (next.owner() != position.generation().owner()) {
            closeComputation();
            computation = null;
            position.startWithoutState(
                    next, position.version(), position.reached().totals());
            if (meter != null) {
                startMetering();
            }
        }
    }

    /**
     * Whether a clock tick after the newest version would change the view. If the trial fails, the answer is yes, so
     * that the real tick records the failure.
     */
    public boolean wouldChangeAt(Instant time, long published) {
        if (!hasReached(published) || !canGoPast(published)) {
            return false;
        }
        AtomicBoolean changes = new AtomicBoolean();
        return failures.attempt(() -> changes.set(readsClock() && computation().wouldChangeAt(time)))
                        .isPresent()
                || changes.get();
    }

    private boolean readsClock() {
        if (readsClock == null) {
            readsClock = stored.queryOf(position.generation()).readsClock();
        }
        return readsClock;
    }

    private boolean canGoPast(long version) {
        return !hasFailed()
                && !waitsForFunction()
                && stored.reach(version + 1) > version
                && parents.stream().allMatch(parent -> parent.canGoPast(version));
    }

    private ViewComputation computation() {
        // A backfill reads a version that the old plan knows, and may have half written its revision.
        if (computation == null || (hasOldPlan && !computation.isBackfilling())) {
            hasOldPlan = false;
            Map<RelationName, ViewInput> inputs =
                    ViewInput.tablesOf(position.generation().inputs(), engine.storage());
            parents.forEach(parent -> inputs.put(
                    RelationName.of(parent.stored.name()), new ViewInput.Parent(parent.writer, parent::descriptor)));
            computation = new ViewComputation(
                    this::stored, position.generation(), inputs, writer, position.reached(), engine);
            // It has cleared the state if that was of another plan.
            position.moveTo(computation.checkpoint());
        }
        return computation;
    }

    private void compute(long through) {
        ViewComputation running = computation();
        try {
            if (running.isBackfilling()) {
                running.backfillSome(limits.maxRows());
            } else {
                running.maintain(through, limits.maxRows()).ifPresent(error -> fail(traced(running, error)));
            }
        } finally {
            position.moveTo(running.checkpoint());
        }
    }

    /** The error with the row that raised it, or the error as it is if the search for that row fails. */
    private LockstepException traced(ViewComputation running, LockstepException error) {
        AtomicReference<LockstepException> best = new AtomicReference<>(error);
        failures.attempt(() -> running.traceNextVersion().ifPresent(best::set));
        return requireNonNull(best.get());
    }

    private void reportLag(long published) {
        if (hasFailed() || isBackfilling() || position.version() >= reach(published)) {
            catchingUp.restart();
        } else {
            catchingUp.report(published - position.version(), "versions behind");
        }
    }

    /** Stops the view for good, at the revision after its newest. */
    public void fail(LockstepException error) {
        closeComputation();
        failures.record(stored, writer, error);
    }

    void prepareCheckpoint() {
        if (!hasFailed()) {
            position.save(writer);
        }
    }

    /** Makes all its revisions durable, since nothing will write them again once it has given up its name. */
    public void prepareToEnd() {
        engine.commits().sync();
        writer.sync();
    }

    void checkpointIsDurable() {
        position.checkpointIsDurable();
    }

    private void closeComputation() {
        if (computation != null) {
            computation.close();
        }
    }

    @Override
    public void close() {
        try (writer) {
            closeComputation();
        }
    }
}
