package dev.lockstep.core.internal.view;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.catalog.StateOwners;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.Progress;
import dev.lockstep.format.Repair;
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
    private StoredView stored;
    private Limits limits;

    /** The generation whose operator state it has. It moves on to the next at a repair. */
    private Generation generation;
    /** Made at the view's first step, so that a view that is paused or has failed costs no planning. */
    private @Nullable ViewComputation computation;

    private @Nullable Boolean readsClock;
    private @Nullable ViewMeter meter;
    private ViewCheckpoint reached;
    private boolean isSaved = true;
    private long savedVersion;
    private long durableVersion;
    /**
     * The newest version that a reader may have seen before this start. It can be past the head, which a power cut can
     * take back.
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
        this.generation = stored.generations().get(0);
        this.reached = ViewCheckpoint.NEW;
        // The state of an earlier generation may linger, so the latest checkpoint counts.
        for (Generation each : stored.generations()) {
            Optional<ViewCheckpoint> saved = ViewCheckpoint.load(engine.storage(), each.owner());
            if (saved.isPresent()) {
                generation = each;
                reached = saved.get();
            }
        }
        this.savedVersion = reached.version();
        this.durableVersion = reached.version();
        this.writer =
                RevisionWriter.open(engine.revisions(), stored.descriptor(), reached.totals(), engine.imageResources());
    }

    /** Restores a head that a crash has lost, and works out which versions the view must publish again. */
    void recover() {
        if (!hasFailed() && reached.version() > 0) {
            failures.attempt(() -> writer.publishThrough(descriptor().revisionAt(reached.version())))
                    .ifPresent(this::fail);
        }
        boolean canReplay = functions().areInstalledFrom(generation);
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
        if (writer.skipReplay() && shownVersion() > reached.version()) {
            generation = stored.generationAt(shownVersion());
            reached = ViewCheckpoint.withoutState(shownVersion(), writer.totals());
            isSaved = false;
        }
        functions().warnIfViewMustWait();
    }

    void follow(StoredView newStored, Limits newLimits) {
        stored = newStored;
        limits = newLimits;
        // A review of its locale can restate a generation in ways that change no row.
        generation = stored.generations().stream()
                .filter(each -> each.owner() == generation.owner())
                .findAny()
                .orElse(generation);
        history().journal().limitSegments(limits.segmentBytes());
    }

    /** A view that cannot be planned gets no meter, and fails at its next step. */
    void startMetering() {
        Optional<LockstepException> unused = failures.attempt(() -> meter = new ViewMeter(stored, generation, engine));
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
        return generation.owners();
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
        return hasFailed() ? Optional.empty() : functions().mismatch(nextGeneration());
    }

    private RequiredFunctions functions() {
        return new RequiredFunctions(stored, engine.settings());
    }

    private boolean waitsForFunction() {
        return unavailableFunction().isPresent();
    }

    /** The one that computes its next revision. */
    private Generation nextGeneration() {
        return isRepairing() ? stored.generationAt(nextVersion()) : generation;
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
        return hasFailed() ? shownVersion() : reached.version();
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
        return !hasFailed() && reached.backfill().isPresent();
    }

    /** Whether its next revision is a repair. */
    public boolean isRepairing() {
        return repairAfter(reached.version()).isPresent();
    }

    private Optional<Repair> repairAfter(long version) {
        return version == 0 ? Optional.empty() : descriptor().repairCovering(version + 1);
    }

    public boolean hasReached(long version) {
        return !hasFailed()
                && (!isBackfilling() || isRepairing() || waitsForFunction())
                && reached.version() >= version;
    }

    /** Whether it has published again every revision that a reader may have seen before this start. */
    public boolean hasRecovered() {
        return hasFailed() || seenVersion() == 0 || hasReached(seenVersion());
    }

    /** The oldest version of its inputs that it will read. */
    public long neededVersion() {
        return needed(reached.version());
    }

    /** The oldest version of its inputs that it would read if the process crashed now. */
    public long durablyNeededVersion() {
        return needed(durableVersion);
    }

    /** The oldest of its own versions from which it may go on after a crash. */
    public long durableVersion() {
        return hasFailed()
                ? Long.MAX_VALUE
                : Math.max(durableVersion, descriptor().basis());
    }

    /** A repair is computed from the inputs at its last version, so a view that waits for one holds no log. */
    private long needed(long version) {
        return hasFailed() || !descriptor().hasBasis()
                ? Long.MAX_VALUE
                : repairAfter(version)
                        .map(Repair::lastVersion)
                        .orElse(Math.max(version, descriptor().basis()));
    }

    /** The version of the first revision that its state lacks. */
    private long nextVersion() {
        return isBackfilling() || isRepairing() ? neededVersion() : reached.version() + 1;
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
        if (stored.ending().isPresent() && stored.ending().get().version() <= nextVersion()) {
            return Optional.of(stored.ending().get().cause().copy());
        }
        for (MaintainedView parent : parents) {
            if (parent.hasFailed() && parent.version() < nextVersion()) {
                return Optional.of(ErrorCode.PARENT_FAILED.error(
                        "the view " + parent.stored.name() + ", which this one reads, has failed"));
            }
        }
        return Optional.empty();
    }

    public boolean hasWork(long published) {
        return !hasFailed()
                && ((nextVersion() <= reach(published) && !waitsForFunction())
                        || obstacle().isPresent());
    }

    /** Takes one bounded step, if it has work: a chunk of its backfill, some versions, or its failure. */
    void step(long published, LongUnaryOperator limitAfter) {
        Optional<LockstepException> obstacle = obstacle();
        if (obstacle.isPresent()) {
            fail(obstacle.get());
            return;
        }
        enterGeneration(nextGeneration());
        long through = isBackfilling()
                ? 0
                : Math.min(
                        Math.min(reach(published), lastOrdinaryVersion()), limitAfter.applyAsLong(reached.version()));
        Optional<LockstepException> error = failures.attempt(() -> {
            if (meter == null) {
                compute(through);
            } else {
                meter.measure(computation(), this::shownVersion, () -> compute(through));
            }
        });
        suspect = reached.version() >= suspect ? Long.MAX_VALUE : suspect;
        if (error.isEmpty() || hasFailed()) {
            reportLag(published);
        } else if (isBackfilling()
                || computation == null
                || through <= reached.version() + 1
                || error.get().code() == ErrorCode.REPLAY_DIVERGED) {
            fail(error.get());
        } else {
            // The error names no version, so the span is halved until only the failing version is left.
            suspect = reached.version() + (through - reached.version()) / 2;
        }
    }

    /** The furthest that the operators may go in one step: not into a repair, nor past a version that is under suspicion. */
    private long lastOrdinaryVersion() {
        return Math.min(
                suspect,
                descriptor()
                        .repairAfter(reached.version())
                        .map(repair -> repair.firstVersion() - 1)
                        .orElse(Long.MAX_VALUE));
    }

    /**
     * Switches to a generation's empty state. The old state is dropped as runs merge, after the first checkpoint that
     * saves the new one.
     */
    private void enterGeneration(Generation next) {
        if (next.owner() != generation.owner()) {
            closeComputation();
            computation = null;
            generation = next;
            reached = ViewCheckpoint.withoutState(reached.version(), reached.totals());
            isSaved = false;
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
            readsClock = stored.queryOf(generation).readsClock();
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
        if (computation == null) {
            Map<RelationName, ViewInput> inputs = ViewInput.tablesOf(stored, engine.storage());
            parents.forEach(parent -> inputs.put(
                    RelationName.of(parent.stored.name()), new ViewInput.Parent(parent.writer, parent::descriptor)));
            computation = new ViewComputation(this::stored, generation, inputs, writer, reached, engine);
            // It has cleared the state if that was of another plan.
            reached = computation.checkpoint();
            isSaved = false;
        }
        return computation;
    }

    private void compute(long through) {
        isSaved = false;
        ViewComputation running = computation();
        try {
            if (running.isBackfilling()) {
                running.backfillSome(limits.maxRows());
            } else {
                running.maintain(through, limits.maxRows()).ifPresent(error -> fail(traced(running, error)));
            }
        } finally {
            reached = running.checkpoint();
        }
    }

    /** The error with the row that raised it, or the error as it is if the search for that row fails. */
    private LockstepException traced(ViewComputation running, LockstepException error) {
        AtomicReference<LockstepException> best = new AtomicReference<>(error);
        failures.attempt(() -> running.traceNextVersion().ifPresent(best::set));
        return requireNonNull(best.get());
    }

    private void reportLag(long published) {
        if (hasFailed() || isBackfilling() || reached.version() >= reach(published)) {
            catchingUp.restart();
        } else {
            catchingUp.report(published - reached.version(), "versions behind");
        }
    }

    /** Stops the view for good, at the revision after its newest. */
    public void fail(LockstepException error) {
        closeComputation();
        failures.record(stored, writer, error);
    }

    /** Makes the revision files durable, and notes in the state how far it has got. A checkpoint must follow. */
    void prepareCheckpoint() {
        if (!isSaved && !hasFailed()) {
            // Until revision 0 is whole, it may be half written.
            if (reached.version() > 0) {
                writer.sync();
            }
            reached.save(engine.storage(), generation.owner());
            savedVersion = reached.version();
            isSaved = true;
        }
    }

    /** Makes all its revisions durable, since nothing will write them again once it has given up its name. */
    public void prepareToEnd() {
        engine.commits().sync();
        writer.sync();
    }

    void checkpointIsDurable() {
        durableVersion = savedVersion;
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
