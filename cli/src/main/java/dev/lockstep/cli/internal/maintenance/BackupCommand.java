package dev.lockstep.cli.internal.maintenance;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        header = "Copies the store as it is now into a new folder, and verifies the copy.",
        description = {"", "A running engine goes on meanwhile. The backup can be read in place, with --store DIR.", ""
        })
public final class BackupCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
    Path target = Path.of("");

    @Mixin
    StoreOption store = new StoreOption();

    public BackupCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        console.result("backed up " + Stores.client(store, console).backup(target) + " files to " + target);
        return 0;
    }
}
