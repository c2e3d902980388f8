package dev.lockstep.cli.internal.maintenance;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.spi.source.SourceConnector;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "detach",
        header = "Removes the store's replication slot and publication from the database.",
        description = {"", "The store's revisions stay readable, but it can never follow this source again.", ""})
public final class DetachCommand implements Callable<Integer> {
    private final Console console;

    @Option(names = "--source", required = true, paramLabel = "SOURCE", description = "postgres://user@host:port/db")
    String sourceName = "";

    @Mixin
    StoreOption store = new StoreOption();

    public DetachCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        List<String> removed = Stores.client(store, console)
                .withSource(SourceConnector.of(sourceName))
                .detach();
        for (String thing : removed) {
            console.print("removed " + thing + "\n");
        }
        if (removed.isEmpty()) {
            console.notice("The database holds nothing of this store's.");
        }
        return 0;
    }
}
