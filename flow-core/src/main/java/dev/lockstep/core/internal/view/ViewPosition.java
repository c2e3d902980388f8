package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.Repair;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.transaction.internal.Storage;
import java.util.Optional;

/**
 * How far a view's operator state has got and in which generation: in memory, in the last checkpoint, and durably.
 * From that it tells what the view computes next.
 */
final class ViewPosition {
    private final Storage storage;
    private StoredView view;
    private Generation generation;
    private ViewCheckpoint reached = ViewCheckpoint.NEW;
    private boolean isSaved = true;
    private long savedVersion;
    private long durableVersion;

    /** Starts where the last checkpoint left the view. */
    ViewPosition(StoredView view, Storage storage) {
        this.storage = storage;
        this.view = view;
        this.generation = view.generations().get(0);
        // The state of an earlier generation may linger, so the latest checkpoint counts.
        for (Generation each : view.generations()) {
            Optional<ViewCheckpoint> saved = ViewCheckpoint.load(storage, each.owner());
            if (saved.isPresent()) {
                generation = each;
                reached = saved.get();
            }
        }
        this.savedVersion = reached.version();
        this.durableVersion = reached.version();
    }

    /** The generation whose operator state the view has. It moves on to the next at a repair. */
    Generation generation() {
        return generation;
    }

    ViewCheckpoint reached() {
        return reached;
    }

    long version() {
        return reached.version();
    }

    /** The version from which the view would go on if the process crashed now. */
    long durableVersion() {
        return durableVersion;
    }

    boolean isBackfilling() {
        return reached.backfill().isPresent();
    }

    /** Whether the next revision is a repair. */
    boolean isRepairing() {
        return repairAfter(version()).isPresent();
    }

    private Optional<Repair> repairAfter(long version) {
        return version == 0
                ? Optional.empty()
                : view.descriptor().repairCovering(version + 1).filter(this::recomputes);
    }

    /** A repair without a generation only declares new columns, and to the operators it is a version like any other. */
    private boolean recomputes(Repair repair) {
        return view.generations().stream().anyMatch(each -> each.firstVersion() == repair.firstVersion());
    }

    /** The version of the first revision that the state lacks. */
    long nextVersion() {
        return isBackfilling() || isRepairing() ? neededAfter(version()) : version() + 1;
    }

    /** The generation that computes the next revision. */
    Generation nextGeneration() {
        return isRepairing() ? view.generationAt(nextVersion()) : generation;
    }

    /** The furthest that the operators may go before a repair takes over. */
    long lastBeforeRepair() {
        for (Repair repair : view.descriptor().repairs()) {
            if (repair.lastVersion() > version() && recomputes(repair)) {
                return repair.firstVersion() - 1;
            }
        }
        return Long.MAX_VALUE;
    }

    /**
     * The oldest version of its inputs that the view reads to go on from a version. A repair is computed from the inputs at
     * its last version, so a view that waits for one holds no log.
     */
    long neededAfter(long version) {
        return view.descriptor().hasBasis()
                ? repairAfter(version)
                        .map(Repair::lastVersion)
                        .orElse(Math.max(version, view.descriptor().basis()))
                : Long.MAX_VALUE;
    }

    /** A review of the view's locale, or a table's new definition, can restate a generation in ways that change no row. */
    void follow(StoredView newView) {
        view = newView;
        generation = view.generations().stream()
                .filter(each -> each.owner() == generation.owner())
                .findAny()
                .orElse(generation);
    }

    void moveTo(ViewCheckpoint checkpoint) {
        reached = checkpoint;
        isSaved = false;
    }

    /**
     * Switches to a generation whose state is yet to be computed. The old state is dropped as runs merge, after the first
     * checkpoint that saves the new one.
     */
    void startWithoutState(Generation next, long version, Totals totals) {
        generation = next;
        moveTo(ViewCheckpoint.withoutState(version, totals));
    }

    /** Makes the revision files durable, and notes in the state how far it has got. A checkpoint must follow. */
    void save(RevisionWriter writer) {
        if (!isSaved) {
            // Until revision 0 is whole, it may be half written.
            if (reached.version() > 0) {
                writer.sync();
            }
            reached.save(storage, generation.owner());
            savedVersion = reached.version();
            isSaved = true;
        }
    }

    void checkpointIsDurable() {
        durableVersion = savedVersion;
    }
}
