package dev.lockstep.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.access.internal.Caller;
import dev.lockstep.access.internal.Lineage;
import dev.lockstep.access.internal.Redaction;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.follow.FollowLoop;
import dev.lockstep.revisions.internal.follow.IdentityFollower;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Sends one view's deltas as server-sent events. It reads the revision files only as fast as its subscriber takes them,
 * so it holds one batch, however far behind that is.
 */
final class DeltaEventStream implements DeltaOutput {
    private static final int BATCH_BYTES = 32 << 10;

    /** Only a write shows that a subscriber has gone, so an idle stream gets a comment this often. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);

    private final HttpCall call;
    private final Caller caller;
    private final UUID identity;
    private final Lineage lineage;
    private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
    private final JsonLines lines;

    /** Writes the changes. Where cells are text it is another writer, so that a commit still gives the real types. */
    private final JsonLines changeLines;

    private CellFormat cellsBefore;
    private CellFormat cells;
    private long lastSentNanos;

    DeltaEventStream(HttpCall call, Caller caller, ServedEngine.View view, CellFormat cells) throws IOException {
        this.call = call;
        this.caller = caller;
        this.identity = view.files().descriptor().identity();
        this.lineage = view.lineage();
        this.cells = cells;
        this.cellsBefore = cells;
        this.lines = new JsonLines(cells.source(), batch);
        this.changeLines = cells.asText() ? new JsonLines(cells.schema(), batch) : lines;
    }

    /** Ends by throwing, unless the request is for the headers alone. */
    void follow(DeltaReader deltas, ServedEngine engine) throws IOException, InterruptedException {
        IdentityFollower follower = new IdentityFollower(deltas, this);
        // Thrown before the stream begins, a view's failure becomes a status, which stops a browser from reconnecting.
        follower.requireMoreToCome();
        putStart(deltas.revision());
        send();
        if (call.method().equals("HEAD")) {
            return;
        }

        FollowLoop.on(engine.publishWatch())
                .lookingEvery(HEARTBEAT)
                .stoppingWhen(engine::isStopping)
                .run(follower);
        follower.throwIfEnded();
        engine.requireOpen();
    }

    /** Its id lets a subscriber that is cut off before the first commit go on without a gap. */
    private void putStart(long revision) throws IOException {
        putHeading("start", revision);
        batch.writeBytes(HttpCall.object(json -> {
            json.writeStringField("identity", identity.toString());
            json.writeNumberField("revision", revision);
        }));
        put("\n");
    }

    @Override
    public void changeColumns(ColumnChange change) {
        lines.changeColumns(change);
        cells = new CellFormat(change.to(), cells.asText());
    }

    @Override
    public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) throws IOException {
        put("event: change\ndata: ");
        changeLines.change(revision, cellsBefore.rowIfAny(before), cells.rowIfAny(after));
        endEvent(changeLines);
    }

    @Override
    public void commit(StoredManifest manifest) throws IOException {
        putHeading("commit", manifest.revision());
        lines.commit(Redaction.of(manifest, caller));
        cellsBefore = cells;
        endEvent(lines);
    }

    @Override
    public void flush() throws IOException {
        if (batch.size() == 0 && System.nanoTime() - lastSentNanos >= HEARTBEAT.toNanos()) {
            put(":\n\n");
        }
        send();
    }

    private void putHeading(String event, long revision) {
        put("event: " + event + "\nid: " + identity + ":" + revision + "\ndata: ");
    }

    private void endEvent(JsonLines data) throws IOException {
        data.flush();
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
