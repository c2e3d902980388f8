package dev.lockstep.core.internal.command;

import dev.lockstep.core.internal.audit.Audit;
import dev.lockstep.core.internal.audit.Backup;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.internal.control.ControlClient;
import dev.lockstep.core.internal.control.FrozenStore;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.TypedTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Audits a frozen copy of a store, for {@code verify} and {@code backup}. */
public final class Verification {
    private final StoreBackend store;
    private final Optional<String> view;
    private final Consumer<String> report;

    /** @param view the one view to check, or nothing for all */
    public Verification(StoreBackend store, Optional<String> view, Consumer<String> report) {
        this.store = store;
        this.view = view;
        this.report = report;
    }

    public List<LockstepException> alone() {
        return store.read(cancellation -> {
            try (FrozenStore frozen = store.freeze(cancellation)) {
                return examine(frozen, cancellation, audit -> {});
            }
        });
    }

    public List<LockstepException> againstSource() {
        return store.read(cancellation -> store.withDatabase(cancellation, (database, engine) -> {
            long heldVersion = FrozenStore.hold(engine);
            StoreCatalog catalog = new StoreFolder(store.folder()).catalog().current();
            List<TypedTable> tables = catalog.followedFor(view);
            try (SourceSnapshot snapshot = database.snapshot(tables);
                    FrozenStore frozen = FrozenStore.reaching(snapshot, store.folder(), engine, cancellation)) {
                return examine(frozen, cancellation, audit -> {
                    audit.compare(tables, snapshot, heldVersion);
                    catalog.unfollowedFor(view)
                            .forEach(table -> audit.notCompared(table, "the table was lost, or waits for a snapshot"));
                });
            }
        }));
    }

    /** @param first the comparison with the source, whose snapshot holds back the database's vacuum */
    private List<LockstepException> examine(FrozenStore frozen, Cancellation cancellation, Consumer<Audit> first) {
        Consumer<String> findings = finding -> {
            requireWanted(frozen, cancellation);
            report.accept(finding);
        };
        return frozen.read((path, work) -> {
            try (Audit audit = new Audit(path, work, store.settings(), findings)) {
                List<StoredView> views = audit.views(view);
                first.accept(audit);
                audit.checkFiles(views);
                audit.checkAsReader(store.folder(), views);
                views.forEach(audit::recompute);
                return audit.faults().stream().map(frozen::locate).toList();
            }
        });
    }

    private void requireWanted(FrozenStore frozen, Cancellation cancellation) {
        if (cancellation.isCancelled()) {
            throw ControlClient.cutShort(store.folder());
        }
        frozen.requireIntact();
    }

    /** Copies the store unless it is damaged, since such a backup would give false comfort. Gives the number of files. */
    public int backUp(Path target) {
        return store.read(cancellation -> {
            Backup.requireRoom(store.folder(), target);
            try (FrozenStore frozen = store.freeze(cancellation)) {
                return frozen.read((path, work) -> {
                    try (Audit audit = new Audit(path, work, store.settings(), report)) {
                        audit.checkFiles(audit.views(view));
                        if (!audit.faults().isEmpty()) {
                            throw audit.faults().get(0);
                        }
                    }
                    return Backup.write(path, target, () -> requireWanted(frozen, cancellation));
                });
            }
        });
    }
}
