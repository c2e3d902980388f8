package dev.lockstep.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.access.internal.Caller;
import dev.lockstep.access.internal.Lineage;
import dev.lockstep.access.internal.Redaction;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.Doorbell;
import dev.lockstep.revisions.internal.PublishedView;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Sends one view's deltas as server-sent events. It reads the revision files only as fast as its subscriber takes them,
 * so it holds one batch, however far behind that is.
 */
final class DeltaEventStream {
    private static final int BATCH_BYTES = 32 << 10;

    /** Lets revisions gather, so that many subscribers do not all wake for each transaction. */
    private static final Duration REST = Duration.ofMillis(20);

    /** Only a write shows that a subscriber has gone, so an idle stream gets a comment this often. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);

    private final HttpCall call;
    private final Caller caller;
    private final PublishedView view;
    private final Lineage lineage;
    private final CellFormat cells;
    private final DeltaReader deltas;
    private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
    private final JsonLines lines;
    private long lastSentNanos;

    DeltaEventStream(HttpCall call, Caller caller, ServedEngine.View view, CellFormat cells, DeltaReader deltas)
            throws IOException {
        this.call = call;
        this.caller = caller;
        this.view = view.files();
        this.lineage = view.lineage();
        this.cells = cells;
        this.deltas = deltas;
        this.lines = new JsonLines(cells.schema(), batch);
    }

    /** Ends by throwing, unless the request is for the headers alone. */
    void run(ServedEngine store) throws IOException, InterruptedException {
        // As a status, the failure also keeps a browser from connecting again and again.
        requireMoreToCome();
        putStart();
        send();
        // Closing a doorbell would ring all the others, and this one holds nothing.
        Doorbell doorbell = store.doorbell();
        while (!call.method().equals("HEAD")) {
            while (deltas.nextRevision()) {
                store.requireOpen();
                putRevision();
            }
            if (batch.size() == 0 && System.nanoTime() - lastSentNanos >= HEARTBEAT.toNanos()) {
                put(":\n\n");
            }
            send();
            requireMoreToCome();
            store.requireOpen();
            Thread.sleep(REST.toMillis());
            doorbell.await(List.of(), HEARTBEAT.toNanos());
        }
    }

    /** The failure is read before the head, which is then final. */
    private void requireMoreToCome() {
        Optional<LockstepException> failure = view.failure();
        if (failure.isPresent() && deltas.revision() >= view.lastRevision()) {
            throw failure.get();
        }
    }

    /** Its id lets a subscriber that is cut off before the first commit go on without a gap. */
    private void putStart() throws IOException {
        putHeading("start", deltas.revision());
        batch.writeBytes(HttpCall.object(json -> {
            json.writeStringField("identity", view.descriptor().identity().toString());
            json.writeNumberField("revision", deltas.revision());
        }));
        put("\n");
    }

    private void putRevision() throws IOException {
        for (Change change = deltas.next(); change != null; change = deltas.next()) {
            for (long copy = 0; copy < change.copies(); copy++) {
                put("event: change\ndata: ");
                lines.change(deltas.revision(), cells.rowIfAny(change.before()), cells.rowIfAny(change.after()));
                endEvent();
            }
        }
        StoredManifest manifest = Redaction.of(deltas.manifest(), caller);
        putHeading("commit", manifest.revision());
        lines.commit(manifest);
        endEvent();
    }

    private void putHeading(String event, long revision) {
        put("event: " + event + "\nid: " + view.descriptor().identity() + ":" + revision + "\ndata: ");
    }

    private void endEvent() throws IOException {
        lines.flush();
        put("\n");
        if (batch.size() >= BATCH_BYTES) {
            send();
        }
    }

    private void put(String text) {
        batch.writeBytes(text.getBytes(UTF_8));
    }

    private void send() throws IOException {
        if (batch.size() > 0) {
            caller.require(lineage);
            call.sendEvents(batch.toByteArray());
            batch.reset();
            lastSentNanos = System.nanoTime();
        }
    }
}
