package dev.lockstep.http.internal;

import dev.lockstep.access.internal.Caller;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.PublishedView;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Admits a bounded number of subscribers, and finds where each one starts. */
final class Subscriptions {
    private final int limit;
    private final Semaphore places;

    Subscriptions(int limit) {
        this.limit = limit;
        this.places = new Semaphore(limit);
    }

    void follow(Exchange exchange, Caller caller, ServedStore store) throws IOException, InterruptedException {
        Parameters parameters = exchange.parameters("view", "identity", "after", "cells");
        ServedStore.View view = store.view(parameters.view(), caller.current());
        Cells cells = Cells.of(view.files().descriptor().schema(), parameters);
        long after = startOf(view.files(), exchange.header("Last-Event-ID"), parameters);
        if (!places.tryAcquire()) {
            throw ErrorCode.SERVER_BUSY
                    .error("the server has as many subscribers as it may")
                    .with(Fact.LIMIT, limit);
        }
        try (DeltaReader deltas = view.files().deltasAfter(after)) {
            new Subscription(exchange, caller, view, cells, deltas).run(store);
        } finally {
            places.release();
        }
    }

    /** A browser that connects again repeats its first query, so the header counts for more. */
    private static long startOf(PublishedView view, Optional<String> lastEvent, Parameters parameters) {
        if (lastEvent.isEmpty()) {
            parameters.identity().ifPresent(view::requireIdentity);
            if (parameters.number("after").isPresent() && parameters.identity().isEmpty()) {
                view.requireNeverRebuilt();
            }
            return parameters.number("after").orElseGet(view::lastRevision);
        }
        String[] parts = lastEvent.get().split(":", -1);
        if (parts.length != 2) {
            throw Parameters.refused("Last-Event-ID is IDENTITY:REVISION, not '" + lastEvent.get() + "'");
        }
        view.requireIdentity(Parameters.identity(parts[0]));
        return Parameters.number("a revision", parts[1]);
    }
}
