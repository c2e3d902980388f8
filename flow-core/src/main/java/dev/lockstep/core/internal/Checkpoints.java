package dev.lockstep.core.internal;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.UnreadColumns;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.Surroundings;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.transaction.internal.Holders;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Decides when a checkpoint is due, and keeps the order of durability around it. */
final class Checkpoints {
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(5);
    /** About the most of a backfill that a crash can undo. */
    private static final Duration BACKFILL_INTERVAL = Duration.ofSeconds(20);

    private final Surroundings engine;
    private final Views views;
    private final Supplier<StoreCatalog> catalog;
    private final List<Long> heldVersions = new ArrayList<>();
    private Instant due = Instant.MAX;
    private Instant backfillDue = Instant.MAX;
    private long historyBytesAtLast;
    private boolean isUnderWay;
    private boolean hasCompleted;

    /** The version whose shed columns the checkpoint under way purges, and the same for the last that is durable. */
    private long purging;

    private long purged;

    Checkpoints(Surroundings engine, Views views, Supplier<StoreCatalog> catalog) {
        this.engine = engine;
        this.views = views;
        this.catalog = catalog;
    }

    /** Retention collects only what a checkpoint covers, so they come often enough for its age. */
    void noteWork() {
        due = within(catalog.get().limits().ageOver(4, SHORTEST_INTERVAL, LONGEST_INTERVAL), due);
        boolean isBackfilling = views.stream().anyMatch(MaintainedView::isBackfilling);
        backfillDue = isBackfilling ? within(BACKFILL_INTERVAL, backfillDue) : Instant.MAX;
    }

    /** Some state is no longer needed, and a checkpoint gives its room back. */
    void noteWaste() {
        due = within(Duration.ZERO, due);
    }

    private Instant within(Duration limit, Instant deadline) {
        return Collections.min(
                List.of(deadline, engine.settings().clock().instant().plus(limit)));
    }

    private boolean hasCome(Instant deadline) {
        return !deadline.equals(Instant.MAX)
                && !engine.settings().clock().instant().isBefore(deadline);
    }

    /** Starts a checkpoint, or the lesser flush of the tables, if one is due. Every version must be published. */
    void startIfDue() {
        if (isDue()) {
            start();
        } else if (engine.storage().wantsTablesFlushed()) {
            engine.storage().flushTables(oldestNeeded());
        }
    }

    boolean isDue() {
        return engine.storage().wantsCheckpoint()
                || ((hasCome(due) || hasCome(backfillDue) || canPurge()) && !isWriting())
                || historyBytes() - historyBytesAtLast > catalog.get().limits().retainBytes() / 2;
    }

    /** Values that were shed can go once no view, pin or hold needs a version that had them. */
    private boolean canPurge() {
        long shed = UnreadColumns.awaitingPurge(catalog.get());
        return shed > purging && shed <= oldestNeeded();
    }

    /** Nothing is left in the runs of the columns that were shed up to this version. */
    long purgedVersion() {
        return purged;
    }

    private long historyBytes() {
        return engine.storage().loggedBytes()
                + views.stream()
                        .mapToLong(view -> view.history().journal().appendedBytes())
                        .sum();
    }

    /** Every version must be published. */
    void start() {
        await();
        engine.commits().sync();
        views.prepareCheckpoint();
        Set<Integer> tables = catalog.get().tables().stream()
                .filter(table -> !table.isReleased())
                .map(StoredTable::number)
                .collect(Collectors.toSet());
        if (canPurge()) {
            purging = UnreadColumns.awaitingPurge(catalog.get());
            engine.storage().purgeAtNextCheckpoint(oldestNeeded());
        }
        engine.storage().checkpoint(oldestNeeded(), new Holders(tables, views.owners()));
        isUnderWay = true;
        due = Instant.MAX;
        backfillDue = Instant.MAX;
        historyBytesAtLast = historyBytes();
    }

    /** The oldest version of the tables that a view, a pin or a hold needs. */
    private long oldestNeeded() {
        long oldest = oldestHeld();
        for (MaintainedView view : views) {
            oldest = Math.min(oldest, view.neededVersion());
        }
        for (StoredView view : catalog.get().views()) {
            for (long pinned : view.listing().pins().values()) {
                oldest = Math.min(oldest, view.descriptor().versionOf(pinned));
            }
        }
        return oldest;
    }

    /** Keeps the tables and the commits from a version on, until the result is run. */
    Runnable hold(long version) {
        heldVersions.add(version);
        return () -> heldVersions.remove(Long.valueOf(version));
    }

    long oldestHeld() {
        return heldVersions.stream().min(Long::compare).orElse(Long.MAX_VALUE);
    }

    void await() {
        engine.storage().awaitCheckpoint();
        adopt();
    }

    private boolean isWriting() {
        if (engine.storage().pollCheckpoint()) {
            adopt();
        }
        return isUnderWay;
    }

    private void adopt() {
        if (isUnderWay) {
            views.checkpointIsDurable();
            purged = purging;
            isUnderWay = false;
            hasCompleted = true;
        }
    }

    /** Whether a checkpoint has become durable since the last call. */
    boolean takeCompleted() {
        isWriting();
        boolean completed = hasCompleted;
        hasCompleted = false;
        return completed;
    }
}
