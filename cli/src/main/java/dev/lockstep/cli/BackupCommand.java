package dev.lockstep.cli;

import dev.lockstep.core.internal.audit.Audit;
import dev.lockstep.core.internal.audit.Backup;
import dev.lockstep.core.internal.control.StillStore;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        header = "Copies the store as it is now into a new folder, and verifies the copy.",
        description = {"", "A running engine goes on meanwhile. The backup can be read in place, with --store DIR.", ""
        })
final class BackupCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
    Path target = Path.of("");

    @Mixin
    StoreOption store = new StoreOption();

    BackupCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        Backup.requireRoom(store.folder, target);
        int files;
        try (StillStore still = StillStore.open(store.folder, console::notice)) {
            files = still.read((path, work) -> {
                requireSound(path, work);
                return Backup.write(path, target, still::requireStill);
            });
        }
        console.result("backed up " + files + " files to " + target);
        return 0;
    }

    /** A backup of a damaged store would give false comfort. */
    private void requireSound(Path path, Path work) {
        try (Audit audit = new Audit(path, work, Commands.settings(console), finding -> {})) {
            audit.checkFiles(audit.views(Optional.empty()));
            if (!audit.faults().isEmpty()) {
                throw audit.faults().get(0);
            }
        }
    }
}
