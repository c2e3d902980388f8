package dev.lockstep.http.internal;

import dev.lockstep.access.internal.Caller;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.PublishedView;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Answers {@code /api/deltas}: admits a bounded number of subscribers, and finds where each one starts. */
final class DeltasEndpoint {
    private final int limit;
    private final Semaphore places;

    DeltasEndpoint(int limit) {
        this.limit = limit;
        this.places = new Semaphore(limit);
    }

    void follow(HttpCall call, Caller caller, ServedEngine engine) throws IOException, InterruptedException {
        UrlParameters parameters = call.parameters("view", "identity", "after", "cells");
        ServedEngine.View view = engine.view(parameters.view(), caller.current());
        boolean asText = CellFormat.isText(parameters);
        long after = startOf(view.files(), call.header("Last-Event-ID"), parameters);
        if (!places.tryAcquire()) {
            throw ErrorCode.SERVER_BUSY
                    .error("the server has as many subscribers as it may")
                    .with(Fact.LIMIT, limit);
        }
        try (DeltaReader deltas = view.files().deltasAfter(after)) {
            // A value can keep its JSON through a change of type, and still get another text.
            DeltaReader sent = asText ? deltas.typed(engine.folder().scratch()) : deltas;
            new DeltaEventStream(call, caller, view, new CellFormat(deltas.schema(), asText)).follow(sent, engine);
        } finally {
            places.release();
        }
    }

    /** Last-Event-ID overrides the parameters, because a browser that reconnects repeats its first URL. */
    private static long startOf(PublishedView view, Optional<String> lastEvent, UrlParameters parameters) {
        if (lastEvent.isEmpty()) {
            parameters.identity().ifPresent(view::requireIdentity);
            if (parameters.number("after").isPresent() && parameters.identity().isEmpty()) {
                view.requireNeverRebuilt();
            }
            return parameters.number("after").orElseGet(view::lastRevision);
        }
        String[] parts = lastEvent.get().split(":", -1);
        if (parts.length != 2) {
            throw UrlParameters.refused("Last-Event-ID is IDENTITY:REVISION, not '" + lastEvent.get() + "'");
        }
        view.requireIdentity(UrlParameters.identity(parts[0]));
        return UrlParameters.number("a revision", parts[1]);
    }
}
