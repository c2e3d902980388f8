package dev.lockstep.flink.internal.source;

import dev.lockstep.flink.internal.job.JobSpec;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/** Debezium's topics as a stream of runs. It has one reader, which keeps all its state, so there is nothing to enumerate. */
public record RunSource(JobSpec job) implements Source<byte[], SourceProgress, Boolean> {
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<byte[], SourceProgress> createReader(SourceReaderContext context) {
        return new RunReader(job);
    }

    @Override
    public SimpleVersionedSerializer<SourceProgress> getSplitSerializer() {
        return new SourceProgress.Serializer();
    }

    @Override
    public SplitEnumerator<SourceProgress, Boolean> createEnumerator(SplitEnumeratorContext<SourceProgress> context) {
        return new NoSplits();
    }

    @Override
    public SplitEnumerator<SourceProgress, Boolean> restoreEnumerator(
            SplitEnumeratorContext<SourceProgress> context, Boolean checkpoint) {
        return new NoSplits();
    }

    @Override
    public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
        return new NoSplits();
    }

    private static final class NoSplits
            implements SplitEnumerator<SourceProgress, Boolean>, SimpleVersionedSerializer<Boolean> {
        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<SourceProgress> splits, int subtask) {}

        @Override
        public void addReader(int subtask) {}

        @Override
        public Boolean snapshotState(long checkpoint) {
            return true;
        }

        @Override
        public void close() {}

        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(Boolean nothing) {
            return new byte[0];
        }

        @Override
        public Boolean deserialize(int version, byte[] bytes) {
            return true;
        }
    }
}
