package dev.lockstep.core.internal.audit;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.StateOwners;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.CatalogFile;
import dev.lockstep.core.internal.store.Progress;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.SinkPositions;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.internal.store.VersionTimes;
import dev.lockstep.core.internal.view.Backfill;
import dev.lockstep.core.internal.view.InputRows;
import dev.lockstep.core.internal.view.StoredTableLookup;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.ViewCheck;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.transaction.internal.Storage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Examines a store that does not change meanwhile, and changes nothing in it. Damage to what all views share is thrown. The fault
 * of one view or table is collected, and the audit goes on.
 */
public final class Audit implements AutoCloseable {
    private final RevisionStore revisions;
    private final Settings settings;
    private final Consumer<String> findings;
    private final Storage storage;
    private final StoreCatalog catalog;
    private final List<LockstepException> faults = new ArrayList<>();
    private final Set<UUID> damaged = new HashSet<>();

    /**
     * Recovers the tables as a restart would, into the empty folder {@code work}.
     *
     * @param findings takes a line for each thing that is found sound
     */
    public Audit(Path folder, Path work, Settings settings, Consumer<String> findings) {
        StoreFolder store = new StoreFolder(folder);
        if (store.isBackup()) {
            findings.accept("backup: " + Backup.check(folder) + " files match their digests");
        }
        CatalogFile file = store.catalog();
        this.revisions = new RevisionStore(folder);
        this.settings = settings;
        this.findings = findings;
        long durable = Math.max(store.durableVersion(file.current()), revisions.indexedVersion());
        VersionTimes.check(folder);
        SinkPositions.check(folder);
        this.storage = Storage.inspect(folder, work, settings.memoryBytes(), durable);
        this.catalog = file.at(storage.lastCommit().version());
    }

    /** The views of a name, or all. */
    public List<StoredView> views(Optional<String> name) {
        name.ifPresent(catalog::holder);
        return catalog.viewsWithHistory().stream()
                .filter(view -> name.orElse(view.name()).equals(view.name()))
                .toList();
    }

    /** Checks every checksum of the shared files and of these views', and each view's digest chain. */
    public void checkFiles(List<StoredView> views) {
        storage.check();
        revisions.checkCommits(catalog.viewsWithHistory().stream()
                .mapToLong(view -> revisions.shownVersion(view.descriptor()))
                .reduce(storage.versionAtOpen(), Math::max));
        findings.accept("log, tables and commits: sound up to version "
                + storage.lastCommit().version());
        for (StoredView view : views) {
            published(view.identity()).ifPresent(files -> collect(view, () -> ViewCheck.run(files, storage.scratch())));
        }
    }

    /**
     * Reads the list of views, their heads and their failures as a reader does. A frozen copy gets these from its
     * engine's memory, and so does not show their damage.
     */
    public void checkAsReader(Path original, List<StoredView> views) {
        RevisionStore store = new RevisionStore(original);
        for (StoredView view : views) {
            published(store, view.identity())
                    .filter(unused -> !damaged.contains(view.identity()))
                    .ifPresent(files -> collect(view, () -> readUnlessEnded(files)));
        }
    }

    private static void readUnlessEnded(PublishedView view) {
        try {
            view.failure();
            view.head();
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.VIEW_RESET && e.code() != ErrorCode.VIEW_RETIRED) {
                throw e;
            }
        }
    }

    /** Computes a view's newest revision anew, from the stored tables and its parents' revisions. */
    public void recompute(StoredView view) {
        if (!damaged.contains(view.identity())) {
            collect(view, () -> findings.accept(label(view) + ": " + recomputed(view)));
        }
    }

    private String recomputed(StoredView view) {
        Optional<PublishedView> published =
                published(view.identity()).filter(files -> files.head().exists());
        if (published.isEmpty()) {
            return "has no revision yet";
        }
        Head head = published.get().head();
        String chain = "revisions " + published.get().listing().oldest() + " to " + head.revision() + " are sound";
        if (published.get().failure().isPresent()) {
            return chain + "; it has failed, and is not recomputed";
        }
        if (!view.isLive()) {
            return chain;
        } else if (published.get().pendingRepair().isPresent()) {
            return chain + "; it waits for a repair, and is not recomputed";
        }
        long version = view.descriptor().versionOf(head.revision());
        if (!compute(view.asOf(version), version).yields(head.totals())) {
            throw ErrorCode.VIEW_DIFFERS
                    .error("the stored tables give other rows")
                    .with(Fact.REVISION, head.revision());
        }
        return chain + ", and recomputing the last gives its " + head.totals().rows()
                + (head.totals().rows() == 1 ? " row" : " rows");
    }

    private DeltaDigester compute(StoredView view, long version) {
        Progress progress = new Progress("recomputing " + view.name(), settings);
        DeltaDigester digester = new DeltaDigester();
        StateOwners unused = new StateOwners(catalog.nextOwner() + view.owners().operators());
        try (Backfill backfill = new Backfill(
                view.runnableQuery(view.generation(), settings.functions()),
                storage,
                unused,
                version,
                (relation, place) -> relation.equals(ClockRelation.RELATION)
                        ? InputRows.ofClock(revisions.commit(version), place)
                        : rows(requireNonNull(view.bindings().get(relation.name())), version, place),
                Backfill.Place.START)) {
            backfill.lookUpWith(new StoredTableLookup(view.inputs()));
            while (!backfill.load(settings.stepSize())) {
                progress.report(backfill.place().rowsRead(), "rows so far");
            }
            while (!backfill.handOver(settings.stepSize(), digester::add)) {}
        }
        return digester;
    }

    private InputRows rows(InputBinding binding, long version, byte[] place) {
        if (binding instanceof InputBinding.Table table) {
            return InputRows.ofTable(storage, table, version, place);
        }
        PublishedView parent =
                published(((InputBinding.Parent) binding).identity()).orElseThrow();
        return InputRows.ofView(parent.rows(parent.descriptor().revisionAt(version), storage.scratch()), place);
    }

    /**
     * Compares stored tables with the source's, at the version that holds exactly the snapshot's transactions.
     *
     * @param heldVersion a version that is not after that one, and from which the tables were kept readable
     */
    public void compare(List<TypedTable> tables, SourceSnapshot snapshot, long heldVersion) {
        long version = revisions
                .lastVersionWhere(
                        heldVersion,
                        storage.lastCommit().version(),
                        commit -> snapshot.includes(
                                requireNonNull(commit.positions().get(Commit.DEFAULT_SOURCE))))
                .orElseThrow(() -> ErrorCode.SOURCE_MISMATCH.error("the store is ahead of the source"));
        for (TypedTable asked : tables) {
            StoredTable table = catalog.tables().get(asked.number());
            if (!table.isFollowed() || table.layout().version() > version) {
                notCompared(table.name(), "the table was lost or copied again meanwhile");
                continue;
            }
            try (TableComparison comparison = new TableComparison(table, storage, version, findings)) {
                snapshot.rows(table.asStored(), comparison::take);
                comparison.finish().ifPresent(faults::add);
            } catch (LockstepException e) {
                if (e.code() != ErrorCode.SCHEMA_CHANGED) {
                    throw e;
                }
                faults.add(e.with(Fact.TABLE, table.name()));
            }
        }
    }

    /** A table that is left out is a fault, since nothing then vouches for it. */
    public void notCompared(RelationName table, String reason) {
        faults.add(ErrorCode.TABLE_NOT_COMPARED.error(reason).with(Fact.TABLE, table));
    }

    private Optional<PublishedView> published(UUID identity) {
        return published(revisions, identity);
    }

    /** Gives nothing for a view that a crash has left in the catalog but not yet in the directory of views. */
    private static Optional<PublishedView> published(RevisionStore store, UUID identity) {
        return (store.exists() ? store.all() : List.<PublishedView>of())
                .stream()
                        .filter(view -> view.descriptor().identity().equals(identity))
                        .findAny();
    }

    private void collect(StoredView view, Runnable check) {
        try {
            check.run();
        } catch (LockstepException e) {
            if (e.code().errorClass() == ErrorClass.UNAVAILABLE || e.code() == ErrorCode.STORE_FORMAT_NEWER) {
                throw e;
            }
            if (view.isLive() || !view.listing().pins().isEmpty()) {
                faults.add(e.with(Fact.VIEW, view.name()));
            } else {
                // Users rebuild a damaged view to mend it, so its unpinned former identity must not fail the
                // verification.
                findings.accept(label(view) + ": damaged, and left to retention: " + e.plainMessage());
            }
            damaged.add(view.identity());
        }
    }

    private static String label(StoredView view) {
        return view.is(Listing.Role.FORMER)
                ? "former identity " + view.identity() + " of " + view.name()
                : (view.is(Listing.Role.SUCCESSOR) ? "rebuild of " : "view ") + view.name();
    }

    public List<LockstepException> faults() {
        return List.copyOf(faults);
    }

    @Override
    public void close() {
        storage.close();
    }
}
