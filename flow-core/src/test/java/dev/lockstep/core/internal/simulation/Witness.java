package dev.lockstep.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A reader of every view, which remembers all that it has seen and judges each revision as it reads it. */
final class Witness {
    /** All of a revision that a reader can see. */
    record Sighting(StoredManifest manifest, List<String> changes) {}

    /** One identity's history so far. */
    private static final class Trail {
        final NavigableMap<Long, Sighting> seen = new TreeMap<>();
        final List<List<Long>> rows = new ArrayList<>();
        long position = -1;
        long version;
        int transaction;
    }

    private final RevisionStore store;
    private final History history;
    private final Map<UUID, Trail> trails = new HashMap<>();
    /** The deltas of a run without faults, by view, form and transaction. The witness of that run fills it. */
    private final Map<List<Object>, List<Object>> faultFree;

    Witness(Path folder, History history, Map<List<Object>, List<Object>> faultFree) {
        this.store = new RevisionStore(folder);
        this.history = history;
        this.faultFree = faultFree;
    }

    /**
     * Reads on in every view, or reads them again from their oldest revision.
     *
     * @param afterPowerCut whether revision files may be waiting to be written again
     */
    void look(boolean again, boolean afterPowerCut) {
        for (PublishedView view : store.exists() ? store.all() : List.<PublishedView>of()) {
            if (view.listing().role() != Listing.Role.RETIRED && view.head().exists()) {
                Trail trail = trails.computeIfAbsent(view.descriptor().identity(), identity -> new Trail());
                try {
                    read(view, trail, again || trail.position < view.listing().oldest());
                } catch (LockstepException e) {
                    if (!afterPowerCut
                            || (e.code() != ErrorCode.STORE_DAMAGED && e.code() != ErrorCode.REVISION_UNKNOWN)) {
                        throw new AssertionError("a reader met " + e.report(), e);
                    }
                    trail.position = -1;
                }
            }
        }
    }

    private void read(PublishedView view, Trail trail, boolean fromOldest) {
        try (DeltaReader deltas = fromOldest ? view.deltas(store.folder()) : view.deltasAfter(trail.position)) {
            for (boolean isFirst = fromOldest; deltas.nextRevision(); isFirst = false) {
                if (isFirst) {
                    trail.rows.clear();
                }
                List<String> changes = new ArrayList<>();
                for (Change change = deltas.next(); change != null; change = deltas.next()) {
                    changes.add(apply(change, trail.rows));
                }
                judge(view.descriptor(), trail, new Sighting(deltas.manifest(), changes), isFirst);
            }
        }
    }

    private static String apply(Change change, List<List<Long>> rows) {
        List<Long> before = valuesOf(change.before());
        List<Long> after = valuesOf(change.after());
        for (long copy = 0; copy < change.copies(); copy++) {
            if (change.before() != null && !rows.remove(before)) {
                throw new AssertionError("a delta removes " + before + ", which is not there");
            }
            if (change.after() != null) {
                rows.add(after);
            }
        }
        return change.copies() + " x " + before + " > " + after;
    }

    private static List<Long> valuesOf(byte[] row) {
        return row == null
                ? List.of()
                : RowReader.valuesOf(row).stream().map(Long.class::cast).toList();
    }

    private void judge(ViewDescriptor view, Trail trail, Sighting sighting, boolean isFirst) {
        StoredManifest manifest = sighting.manifest();
        int transaction = Feed.transactionAt(manifest.commit().positions().get(Commit.DEFAULT_SOURCE));
        boolean otherForm = Definitions.isOtherForm(view);
        String what = view.name() + " at revision " + manifest.revision() + ", transaction " + transaction;

        same(
                what + " by the model",
                Optional.of(bag(trail.rows)),
                Definitions.answer(view.name(), otherForm, history, transaction).map(Witness::bag));
        manifest.repair().ifPresent(repair -> {
            same(
                    what + " as a repair's transaction",
                    Optional.ofNullable(manifest.commit().transaction()),
                    Optional.empty());
            same(
                    what + " as a repair's last version",
                    repair.lastVersion(),
                    manifest.commit().version());
        });
        if (!isFirst) {
            same(
                    what + " as the first version that it stands for",
                    manifest.repair()
                            .map(Repair::firstVersion)
                            .orElse(manifest.commit().version()),
                    trail.version + 1);
        }
        if (!isFirst && manifest.repair().isEmpty()) {
            same(
                    what + " in sequence",
                    transaction,
                    trail.transaction + (manifest.commit().transaction() == null ? 0 : 1));
            same(
                    what + " across a change of its column",
                    view.name().equals("notes")
                            && transaction == history.alteration()
                            && trail.transaction < transaction,
                    false);
        }
        if (!isFirst && manifest.commit().transaction() != null) {
            List<Object> delta = List.of(
                    sighting.changes(),
                    manifest.totals().digest(),
                    manifest.commit().time());
            same(
                    what + " without faults",
                    delta,
                    faultFree.computeIfAbsent(List.of(view.name(), otherForm, transaction), key -> delta));
        }
        Sighting earlier = trail.seen.get(manifest.revision());
        if (earlier != null) {
            same(
                    what + " when it was seen before",
                    List.of(manifest.commit(), manifest.totals(), manifest.repair()),
                    List.of(
                            earlier.manifest().commit(),
                            earlier.manifest().totals(),
                            earlier.manifest().repair()));
        }
        trail.seen.put(manifest.revision(), sighting);
        trail.position = manifest.revision();
        trail.version = manifest.commit().version();
        trail.transaction = transaction;
    }

    private static Map<List<Long>, Long> bag(List<List<Long>> rows) {
        return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
    }

    private static void same(String what, Object actual, Object expected) {
        if (!actual.equals(expected)) {
            throw new AssertionError(what + " is " + expected + ", but the store has " + actual);
        }
    }

    /** Each view is at the end of the history, or has a reason not to be, and has taken back nothing that was seen. */
    void requireComplete(boolean lagIsLimited) {
        look(true, false);
        for (PublishedView view : store.all()) {
            Trail trail = trails.getOrDefault(view.descriptor().identity(), new Trail());
            String name = view.descriptor().name();
            if (view.state() == ViewState.FAILED) {
                requireReason(
                        name,
                        view.failure().orElseThrow(),
                        trail,
                        view.pendingRepair().isPresent(),
                        lagIsLimited);
            } else if (view.state() != ViewState.RETIRED) {
                assertThat(view.state()).as(name).isEqualTo(ViewState.RUNNING);
                assertThat(view.listing().role() == Listing.Role.HOLDER
                                || store.all().stream()
                                        .anyMatch(other -> other.listing().role() == Listing.Role.SUCCESSOR
                                                && other.failure().isPresent()))
                        .as("only a failed rebuild holds %s back", name)
                        .isTrue();
                assertThat(trail.transaction)
                        .as("the last transaction of %s", name)
                        .isEqualTo(history.last());
            }
            if (view.listing().role() != Listing.Role.RETIRED && !trail.seen.isEmpty()) {
                assertThat(view.head().revision()).as("the head of %s", name).isEqualTo(trail.seen.lastKey());
            }
        }
    }

    private void requireReason(
            String view, LockstepException error, Trail trail, boolean wasRepairing, boolean lagIsLimited) {
        boolean isExpected = switch (error.code()) {
            case DIVISION_BY_ZERO ->
                trail.position < 0
                        || IntStream.rangeClosed(
                                        trail.transaction + 1, wasRepairing ? history.last() : trail.transaction + 1)
                                .anyMatch(transaction -> Definitions.answer(view, false, history, transaction)
                                        .isEmpty());
            case SCHEMA_CHANGED -> view.equals("notes");
            case BUDGET_EXCEEDED -> lagIsLimited;
            case PARENT_FAILED, SLOT_LOST -> true;
            default -> false;
        };
        assertThat(isExpected)
                .as("%s had reason to fail with %s", view, error.report())
                .isTrue();
    }

    /** No reader can see a view together with another parent than the one that it is built on. */
    void requireHoldersReadHolders() {
        StoreCatalog catalog = new StoreFolder(store.folder()).catalog().current();
        List<StoredView> holders = catalog.views().stream()
                .filter(view -> view.is(Listing.Role.HOLDER))
                .toList();
        assertThat(holders.stream().map(StoredView::identity))
                .containsAll(holders.stream()
                        .flatMap(view -> view.parents().stream())
                        .toList());
    }

    long revisionsSeen() {
        return trails.values().stream().mapToLong(trail -> trail.seen.size()).sum();
    }

    long repairsSeen() {
        return trails.values().stream()
                .flatMap(trail -> trail.seen.values().stream())
                .filter(sighting -> sighting.manifest().repair().isPresent())
                .count();
    }
}
