package dev.lockstep.cli;

import dev.lockstep.core.internal.audit.Backup;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        header = "Makes a store of a backup, and verifies it.",
        description = {"", "--store must name a new or empty folder.", ""})
final class RestoreCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "DIR", description = "The backup.")
    Path backup = Path.of("");

    @Mixin
    StoreOption store = new StoreOption();

    RestoreCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        Backup.requireRoom(backup, store.folder);
        console.result("restored " + Backup.restore(backup, store.folder) + " files to " + store.folder);
        return 0;
    }
}
