package dev.lockstep.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.output.ArrowChanges;
import dev.lockstep.format.internal.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A revision's changes in chunks that each fit a record. They go to the first partition, under keys that never repeat. */
final class ArrowRecords implements ChangeRecords {
    private static final int CHUNK_BYTES = 256 << 10;
    private static final int CHANGE_OVERHEAD_BYTES = 32;

    /** Less than a broker's default limit, which holds for a topic that the user has made. */
    private static final long RECORD_BYTES = 900_000;

    private final ArrowChanges arrow;
    private final long recordBytes;
    private final Sender sender;
    private final List<Change> chunk = new ArrayList<>();
    private long bytes;

    ArrowRecords(Schema schema, long largestRecord, Sender sender) {
        this.arrow = new ArrowChanges(schema);
        this.recordBytes = Math.min(RECORD_BYTES, largestRecord * 9 / 10);
        this.sender = sender;
    }

    @Override
    public void add(Change change, StoredManifest revision, boolean isComplete) {
        chunk.add(change);
        bytes += CHANGE_OVERHEAD_BYTES + change.bytes();
        if (bytes >= CHUNK_BYTES) {
            finish(revision);
        }
    }

    @Override
    public void finish(StoredManifest revision) {
        if (!chunk.isEmpty()) {
            send(revision.revision(), chunk);
            chunk.clear();
            bytes = 0;
        }
    }

    /** Rows can grow manyfold as Arrow, so only the encoded size tells whether they fit. */
    private void send(long revision, List<Change> changes) {
        byte[] value = arrow.encode(revision, changes);
        if (value.length > recordBytes && changes.size() > 1) {
            send(revision, changes.subList(0, changes.size() / 2));
            send(revision, changes.subList(changes.size() / 2, changes.size()));
        } else {
            sender.send(0, UUID.randomUUID().toString().getBytes(UTF_8), value);
        }
    }
}
