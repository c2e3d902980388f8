package dev.lockstep.flink.internal.publish;

import static java.util.Objects.requireNonNull;

import dev.lockstep.flink.internal.state.ShardedMap;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;
import java.util.UUID;

/**
 * The revisions that wait for a checkpoint, as a queue of chunks in Flink's state. Each version is its commit, and then for each
 * view its changes and its revision, or its failure.
 */
final class Outbox {
    private static final int SHARD = 0;
    private static final int CHUNK_BYTES = 256 << 10;
    private static final int COMMIT = 0;
    private static final int CHANGE = 1;
    private static final int REVISION = 2;
    private static final int FAILURE = 3;

    /** @param follows the chain digest of the revision before */
    record Revision(int view, long changes, Totals totals, Digest follows) {}

    private final ShardedMap chunks;
    private final ByteSink open = new ByteSink();
    private final UUID store;
    private long first;
    private long end;

    Outbox(ShardedMap chunks) {
        this.chunks = chunks;
        byte[] stored = chunks.get(SHARD, ShardedMap.NO_KEY);
        if (stored == null) {
            store = UUID.randomUUID();
        } else {
            ByteSource in = new ByteSource(stored);
            store = in.getUuid();
            first = in.getUnsigned();
            end = in.getUnsigned();
        }
    }

    /** Tells this job's history from any other in the topics. */
    UUID store() {
        return store;
    }

    void commit(byte[] encoded) {
        record(COMMIT).putBytes(encoded);
    }

    void change(Change change) {
        change.write(record(CHANGE));
    }

    void revision(Revision revision) {
        ByteSink out = record(REVISION).putUnsigned(revision.view).putUnsigned(revision.changes);
        revision.totals.write(out);
        revision.follows.write(out);
    }

    void failure(int view, LockstepException error) {
        ErrorCodec.write(error, record(FAILURE).putUnsigned(view));
    }

    private ByteSink record(int kind) {
        if (open.size() >= CHUNK_BYTES) {
            storeChunk();
        }
        return open.putByte(kind);
    }

    private void storeChunk() {
        if (open.size() > 0) {
            chunks.put(SHARD, keyOf(end++), open.take());
        }
    }

    /** Puts all into the state, for a checkpoint, and says where it ends. */
    long seal() {
        storeChunk();
        chunks.put(
                SHARD,
                ShardedMap.NO_KEY,
                new ByteSink()
                        .putUuid(store)
                        .putUnsigned(first)
                        .putUnsigned(end)
                        .take());
        return end;
    }

    /** Publishes all before an end, and then forgets it. */
    void deliver(long sealedEnd, Delivery delivery) {
        for (long chunk = first; chunk < sealedEnd; chunk++) {
            for (ByteSource in = new ByteSource(requireNonNull(chunks.get(SHARD, keyOf(chunk)))); in.hasRemaining(); ) {
                deliverRecord(in, delivery);
            }
        }
        delivery.commit();
        for (; first < sealedEnd; first++) {
            chunks.remove(SHARD, keyOf(first));
        }
    }

    private static void deliverRecord(ByteSource in, Delivery delivery) {
        switch (in.getByte()) {
            case COMMIT -> delivery.beginVersion(Commit.decode(in.getBytes()));
            case CHANGE -> delivery.add(requireNonNull(Change.read(in)));
            case REVISION ->
                delivery.end(new Revision(in.getCount(), in.getUnsigned(), Totals.read(in), Digest.read(in)));
            case FAILURE -> delivery.fail(in.getCount(), ErrorCodec.read(in));
            default -> throw ErrorCode.STORE_DAMAGED.error("the job's state holds an unknown record");
        }
    }

    private static byte[] keyOf(long chunk) {
        return new ByteSink().putUnsigned(chunk).take();
    }
}
