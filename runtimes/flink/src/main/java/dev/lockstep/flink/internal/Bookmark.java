package dev.lockstep.flink.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Where the source stands after a run. It is the source's one split, and all its state.
 *
 * @param flow the fingerprint of the flow whose state the job holds
 * @param position that of the topics after the last commit, or null before the snapshot is whole
 */
record Bookmark(
        String flow, long runs, Commit last, @Nullable String position, Begun begun) implements SourceSplit {
    /**
     * What has been sent of the version after the last commit. Reading can only start again before that version, and
     * then passes over so much.
     *
     * @param events of a transaction, whose order is fixed
     * @param offsets of a snapshot, whose order is not: for each partition, that of the last row
     */
    record Begun(@Nullable String transaction, long events, Map<String, Long> offsets) {
        static final Begun NOTHING = new Begun(null, 0, Map.of());
    }

    static Bookmark start(String flow) {
        return new Bookmark(flow, 0, Commit.NONE, null, Begun.NOTHING);
    }

    @Override
    public String splitId() {
        return "topics";
    }

    static final class Serializer implements SimpleVersionedSerializer<Bookmark> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(Bookmark bookmark) {
            ByteSink out = new ByteSink().putString(bookmark.flow).putUnsigned(bookmark.runs);
            out.putBytes(bookmark.last.encode()).putOptionalString(bookmark.position);
            out.putOptionalString(bookmark.begun.transaction).putUnsigned(bookmark.begun.events);
            return out.putList(
                            bookmark.begun.offsets.entrySet(),
                            offset -> out.putString(offset.getKey()).putUnsigned(offset.getValue()))
                    .take();
        }

        @Override
        public Bookmark deserialize(int version, byte[] bytes) {
            if (version > getVersion()) {
                throw Stops.of(ErrorCode.STORE_FORMAT_NEWER.error("a later release has written the job's state"));
            }
            ByteSource in = new ByteSource(bytes);
            return new Bookmark(
                    in.getString(),
                    in.getUnsigned(),
                    Commit.decode(in.getBytes()),
                    in.getOptionalString(),
                    new Begun(in.getOptionalString(), in.getUnsigned(), in.getMap(in::getString, in::getUnsigned)));
        }
    }
}
