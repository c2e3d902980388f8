package dev.lockstep.cli.internal.flow;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.EngineBuilder;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Waits for a source that is down when a run starts, as it is in the middle of a failover. An engine cannot be built without it,
 * because the views are planned in its locale. Only a store that has revisions waits: for a new one, the likelier cause is a wrong address.
 */
public final class SourceWait {
    private static final long FIRST_PAUSE_MILLIS = 200;
    private static final long LONGEST_PAUSE_MILLIS = 5_000;

    private final StoreOption store;
    private final Console console;

    public SourceWait(StoreOption store, Console console) {
        this.store = store;
        this.console = console;
    }

    /** Builds the engine as soon as the source answers. A stop ends the wait with the source's last error. */
    public FlowEngine build(EngineBuilder builder) {
        String lastCause = "";
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            try {
                return builder.build();
            } catch (LockstepException e) {
                if (e.code() != ErrorCode.SOURCE_UNAVAILABLE || !hasRevisions()) {
                    throw e;
                }
                if (!e.plainMessage().equals(lastCause)) {
                    lastCause = e.plainMessage();
                    console.warn("Waiting for the source: " + lastCause);
                }
                if (isStoppedWithin(pause)) {
                    throw e;
                }
            }
        }
    }

    private boolean hasRevisions() {
        try {
            return Stores.client(store, console).status().views().stream()
                    .anyMatch(view -> view.revisions().isPresent());
        } catch (LockstepException e) {
            // A source can fail before the store is created.
            return false;
        }
    }

    private boolean isStoppedWithin(long millis) {
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        console.onStop(() -> stopped.complete(true));
        return stopped.completeOnTimeout(false, millis, TimeUnit.MILLISECONDS).join();
    }
}
