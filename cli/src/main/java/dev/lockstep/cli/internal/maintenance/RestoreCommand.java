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
        name = "restore",
        header = "Makes a store of a backup, and verifies it.",
        description = {"", "--store must name a new or empty folder.", ""})
public final class RestoreCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "DIR", description = "The backup.")
    Path backup = Path.of("");

    @Mixin
    StoreOption store = new StoreOption();

    public RestoreCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        console.result("restored " + Stores.client(store, console).restore(backup) + " files to " + store.folder);
        return 0;
    }
}
