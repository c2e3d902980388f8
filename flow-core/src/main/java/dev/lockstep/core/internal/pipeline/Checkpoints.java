package dev.lockstep.core.internal.pipeline;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.UnreadColumns;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.transaction.internal.LiveNamespaces;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides when a checkpoint is due, and syncs the commit index and the views' files before it, since it depends on them. */
public final class Checkpoints {
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(5);
    /** How often a backfill is checkpointed, which bounds the work that a crash undoes. */
    private static final Duration BACKFILL_INTERVAL = Duration.ofSeconds(20);

    private final ViewContext store;
    private final Views views;
    private final List<Long> heldVersions = new ArrayList<>();
    private StoreCatalog catalog;
    private Instant due = Instant.MAX;
    private Instant backfillDue = Instant.MAX;
    private long historyBytesAtLast;
    private boolean isUnderWay;
    private boolean hasCompleted;

    /** The checkpoint under way purges the columns that were shed up to this version. */
    private long purging;

    /** The same for the last durable checkpoint. */
    private long purged;

    public Checkpoints(ViewContext store, Views views, StoreCatalog catalog) {
        this.store = store;
        this.views = views;
        this.catalog = catalog;
    }

    void follow(StoreCatalog next) {
        catalog = next;
    }

    /** Sets a deadline for the next checkpoint. Retention deletes only what one covers, so a short retention needs them often. */
    void noteWork() {
        due = within(catalog.limits().ageOver(4, SHORTEST_INTERVAL, LONGEST_INTERVAL), due);
        boolean isBackfilling = views.stream().anyMatch(MaintainedView::isBackfilling);
        backfillDue = isBackfilling ? within(BACKFILL_INTERVAL, backfillDue) : Instant.MAX;
    }

    /** Asks for a checkpoint now, because some state is no longer needed and only a checkpoint frees its disk space. */
    public void noteWaste() {
        due = within(Duration.ZERO, due);
    }

    private Instant within(Duration limit, Instant deadline) {
        return Collections.min(
                List.of(deadline, store.settings().clock().instant().plus(limit)));
    }

    private boolean hasCome(Instant deadline) {
        return !deadline.equals(Instant.MAX)
                && !store.settings().clock().instant().isBefore(deadline);
    }

    /** Starts a checkpoint, or just a flush or a sweep of the tables, if one is due. Every version must be published. */
    void startIfDue() {
        if (isDue()) {
            start();
        } else if (store.storage().wantsTablesFlushed()) {
            store.storage().flushTables(oldestNeeded());
        } else if (store.storage().wantsHistoryForgotten()) {
            store.storage().forgetHistoryBefore(oldestNeeded());
        }
    }

    public boolean isDue() {
        return store.storage().wantsCheckpoint()
                || ((hasCome(due) || hasCome(backfillDue) || canPurge()) && !isWriting())
                || historyBytes() - historyBytesAtLast > catalog.limits().retainBytes() / 2;
    }

    /** Values that were shed can go once no view, pin or hold needs a version that had them. */
    private boolean canPurge() {
        long shed = UnreadColumns.awaitingPurge(catalog);
        return shed > purging && shed <= oldestNeeded();
    }

    /** Nothing is left in the runs of the columns that were shed up to this version. */
    public long purgedVersion() {
        return purged;
    }

    private long historyBytes() {
        return store.storage().loggedBytes()
                + views.stream()
                        .mapToLong(view -> view.history().journal().appendedBytes())
                        .sum();
    }

    /** Starts a checkpoint in the background, after waiting for the last. Every version must be published. */
    public void start() {
        await();
        store.commits().sync();
        views.prepareCheckpoint();
        Set<Integer> tables = catalog.tables().stream()
                .filter(table -> !table.isReleased())
                .map(StoredTable::number)
                .collect(Collectors.toSet());
        if (canPurge()) {
            purging = UnreadColumns.awaitingPurge(catalog);
            store.storage().purgeAtNextCheckpoint(oldestNeeded());
        }
        store.storage().checkpoint(oldestNeeded(), new LiveNamespaces(tables, views.owners()));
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
        for (StoredView view : catalog.views()) {
            for (long pinned : view.listing().pins().values()) {
                oldest = Math.min(oldest, view.descriptor().versionOf(pinned));
            }
        }
        return oldest;
    }

    /** Keeps the tables and the commits from a version on, until the result is run. */
    public Runnable hold(long version) {
        heldVersions.add(version);
        return () -> heldVersions.remove(Long.valueOf(version));
    }

    public long oldestHeld() {
        return heldVersions.stream().min(Long::compare).orElse(Long.MAX_VALUE);
    }

    public void await() {
        store.storage().awaitCheckpoint();
        adopt();
    }

    private boolean isWriting() {
        if (store.storage().pollCheckpoint()) {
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
    public boolean takeCompleted() {
        isWriting();
        boolean completed = hasCompleted;
        hasCompleted = false;
        return completed;
    }
}
