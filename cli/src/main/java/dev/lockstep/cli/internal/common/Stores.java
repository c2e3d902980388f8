package dev.lockstep.cli.internal.common;

import dev.lockstep.core.EngineBuilder;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.StoreClient;
import dev.lockstep.core.status.ViewOutcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the commands reach a store. */
public final class Stores {
    private static final long DEFAULT_MEMORY_BYTES = 1 << 30;

    /** The last line of the help of each command that changes a store. */
    public static final String WHERE =
            "It goes through the running engine, or opens the stopped store itself. It is safe to repeat.";

    private Stores() {}

    public static long defaultMemory() {
        return Math.min(DEFAULT_MEMORY_BYTES, Runtime.getRuntime().maxMemory() / 2);
    }

    /** An engine with the command's defaults. */
    public static EngineBuilder engine(Path folder, Console console) {
        return FlowEngine.at(folder).memory(defaultMemory()).notices(console.notices());
    }

    /** A client whose calls Ctrl-C simply kills, which a store survives. */
    public static StoreClient client(StoreOption store, Console console) {
        return StoreClient.at(store.folder).withNotices(console.notices());
    }

    /** A client whose calls Ctrl-C ends cleanly. */
    public static StoreClient stoppableClient(StoreOption store, Console console) {
        StoreClient client = client(store, console);
        console.onStop(client::stop);
        return client;
    }

    /** The client, with the source that {@code --source} names if it is given. */
    public static StoreClient withSource(
            StoreClient client, @Nullable String source, SourceOptions options, Console console) {
        return source == null ? client : client.withSource(SourceArgument.connector(source, options, console));
    }

    /** Throws the error of the first view that has failed, and otherwise prints a line for each. */
    public static int report(List<ViewOutcome> views, Console console) throws IOException {
        for (ViewOutcome view : views) {
            if (view.failure().isPresent()) {
                throw view.failure().get();
            }
        }
        for (ViewOutcome view : views) {
            console.print(view.describe() + "\n");
        }
        return 0;
    }
}
