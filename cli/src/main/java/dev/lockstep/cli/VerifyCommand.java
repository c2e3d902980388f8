package dev.lockstep.cli;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.audit.Audit;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.control.Control;
import dev.lockstep.core.internal.control.StillStore;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        header = "Checks every checksum and digest chain, and recomputes each view from the stored tables.",
        description = {"", "It works on a backup, a stopped store, or a frozen copy of a running one.", ""})
final class VerifyCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(arity = "0..1", paramLabel = "VIEW", description = "Only this view (default: all).")
    @Nullable
    String view;

    @Option(
            names = "--source",
            paramLabel = "SOURCE",
            description =
                    "Also compare the stored tables with this database. A stopped store first catches up with it.")
    @Nullable
    String sourceName;

    @Mixin
    SourceOptions options = new SourceOptions();

    @Mixin
    StoreOption store = new StoreOption();

    VerifyCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        List<LockstepException> faults = sourceName == null ? verifyAlone() : verifyAgainst(sourceName);
        faults.forEach(console::error);
        return faults.isEmpty() ? 0 : ErrorClass.BAD_DATA.exitStatus();
    }

    private List<LockstepException> verifyAlone() {
        try (StillStore still = StillStore.open(store.folder, console::notice)) {
            return examine(still, audit -> {});
        }
    }

    private List<LockstepException> verifyAgainst(String url) {
        try (DatabaseSource source = Sources.database(url, options, console);
                Control engine =
                        Control.open(store.folder, Optional.of(source), Commands.settings(console), Engine::open)) {
            long heldVersion = StillStore.hold(engine);
            StoreCatalog catalog = new StoreFolder(store.folder).catalog().current();
            List<SourceTable> tables = catalog.followedFor(Optional.ofNullable(view));
            try (SourceSnapshot snapshot = source.snapshot(tables);
                    StillStore still = StillStore.reaching(snapshot, store.folder, engine)) {
                return examine(still, audit -> {
                    audit.compare(tables, snapshot, heldVersion);
                    catalog.unfollowedFor(Optional.ofNullable(view))
                            .forEach(table -> audit.notCompared(table, "the table was lost, or waits for a snapshot"));
                });
            }
        }
    }

    /** The source comes first, since its snapshot holds back the database's vacuum. */
    private List<LockstepException> examine(StillStore still, Consumer<Audit> first) {
        Consumer<String> findings = finding -> {
            still.requireStill();
            console.result(finding);
        };
        return still.read((path, work) -> {
            try (Audit audit = new Audit(path, work, Commands.settings(console), findings)) {
                List<StoredView> views = audit.views(Optional.ofNullable(view));
                first.accept(audit);
                audit.checkFiles(views);
                audit.checkAsReader(store.folder, views);
                views.forEach(audit::recompute);
                return audit.faults().stream().map(still::locate).toList();
            }
        });
    }
}
