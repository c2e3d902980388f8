package dev.lockstep.flink.internal.source;

import dev.lockstep.flink.internal.job.RestartPolicy;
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
public record SourceProgress(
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

    public static SourceProgress start(String flow) {
        return new SourceProgress(flow, 0, Commit.NONE, null, Begun.NOTHING);
    }

    @Override
    public String splitId() {
        return "topics";
    }

    public static final class Serializer implements SimpleVersionedSerializer<SourceProgress> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(SourceProgress progress) {
            ByteSink out = new ByteSink().putString(progress.flow).putUnsigned(progress.runs);
            out.putBytes(progress.last.encode()).putOptionalString(progress.position);
            out.putOptionalString(progress.begun.transaction).putUnsigned(progress.begun.events);
            return out.putList(
                            progress.begun.offsets.entrySet(),
                            offset -> out.putString(offset.getKey()).putUnsigned(offset.getValue()))
                    .take();
        }

        @Override
        public SourceProgress deserialize(int version, byte[] bytes) {
            if (version > getVersion()) {
                throw RestartPolicy.of(
                        ErrorCode.STORE_FORMAT_NEWER.error("a later release has written the job's state"));
            }
            ByteSource in = new ByteSource(bytes);
            return new SourceProgress(
                    in.getString(),
                    in.getUnsigned(),
                    Commit.decode(in.getBytes()),
                    in.getOptionalString(),
                    new Begun(in.getOptionalString(), in.getUnsigned(), in.getMap(in::getString, in::getUnsigned)));
        }
    }
}
