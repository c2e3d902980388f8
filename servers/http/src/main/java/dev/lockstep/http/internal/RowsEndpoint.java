package dev.lockstep.http.internal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.access.internal.Caller;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.internal.view.ShownRows;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.revisions.internal.PublishedView;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Answers {@code /api/rows} with some rows of one revision. A page is made whole before it is sent, so a slow reader
 * holds no file.
 */
final class RowsEndpoint {
    private static final long DEFAULT_ROWS = 100;
    private static final long MAX_ROWS = 10_000;

    /** A page ends with the row that passes this. */
    private static final int MAX_CHARACTERS = 1 << 20;

    /** Each read may sort in up to 64 MB. */
    private static final int MAX_READS = 2;

    private static final long QUEUE_SECONDS = 5;

    private record Window(long offset, long limit) {
        static Window of(UrlParameters parameters) {
            long limit = parameters.number("limit").orElse(DEFAULT_ROWS);
            if (limit < 1 || limit > MAX_ROWS) {
                throw UrlParameters.refused("limit is 1 to " + MAX_ROWS + ", not " + limit);
            }
            return new Window(parameters.number("offset").orElse(0L), limit);
        }
    }

    private final Semaphore reads = new Semaphore(MAX_READS, true);

    void send(HttpCall call, Caller caller, ServedEngine engine) throws IOException, InterruptedException {
        UrlParameters parameters = call.parameters("view", "identity", "revision", "key", "offset", "limit", "cells");
        ServedEngine.View view = engine.view(parameters.view(), caller.current());
        if (!reads.tryAcquire(QUEUE_SECONDS, TimeUnit.SECONDS)) {
            throw ErrorCode.SERVER_BUSY.error("other requests are reading rows").with(Fact.LIMIT, MAX_READS);
        }
        byte[] page;
        try {
            Principal principal = caller.current();
            page = HttpCall.object(json -> write(view.files(), parameters, engine.folder(), principal, json));
        } finally {
            reads.release();
        }
        caller.require(view.lineage());
        call.sendJson(page);
    }

    private static void write(
            PublishedView view, UrlParameters parameters, StoreFolder folder, Principal principal, JsonGenerator json)
            throws IOException {
        Window window = Window.of(parameters);
        boolean asText = CellFormat.isText(parameters);
        parameters.identity().ifPresent(view::requireIdentity);
        // The failure is read before the head, since the head of a failed view moves no more.
        Optional<LockstepException> failure = view.failure();
        long revision = parameters.number("revision").orElseGet(view::lastRevision);
        view.requireRevision(revision);
        Schema schema = view.descriptor().schemaAt(revision);
        KeySpans keys = KeyParameter.of(schema, parameters.all("key"));

        json.writeStringField("view", view.descriptor().name());
        json.writeStringField("identity", view.descriptor().identity().toString());
        json.writeNumberField("revision", revision);
        StatusEndpoint.writeSchema(schema, json);
        if (failure.isPresent() && revision == view.lastRevision()) {
            HttpErrors.write(failure.get(), principal, json);
        }
        try (Changes found = view.rows(revision, keys, folder.scratch());
                Changes wanted = new ShownRows(folder, view.descriptor(), revision).sort(found, folder.scratch())) {
            json.writeArrayFieldStart("rows");
            Optional<Long> next = writeRows(wanted, window, new CellFormat(schema, asText), json);
            json.writeEndArray();
            json.writeObjectField("next", next.orElse(null));
        }
    }

    /** Gives the offset of the first row that is left, if any is. */
    private static Optional<Long> writeRows(Changes rows, Window window, CellFormat cells, JsonGenerator json)
            throws IOException {
        Schema schema = cells.schema();
        long place = 0;
        long characters = 0;
        for (Change row = rows.next(); row != null; row = rows.next()) {
            long end = place + row.copies();
            for (place = Math.max(place, Math.min(window.offset(), end)); place < end; place++) {
                if (place == window.offset() + window.limit() || characters > MAX_CHARACTERS) {
                    return Optional.of(place);
                }
                String text = JsonLines.text(schema, cells.row(requireNonNull(row.after())));
                json.writeRawValue(text);
                characters += text.length();
            }
        }
        return Optional.empty();
    }
}
