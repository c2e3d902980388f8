package dev.lockstep.flink.internal;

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
record AssemblingSource(Job job) implements Source<byte[], Bookmark, Boolean> {
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<byte[], Bookmark> createReader(SourceReaderContext context) {
        return new AssemblingReader(job);
    }

    @Override
    public SimpleVersionedSerializer<Bookmark> getSplitSerializer() {
        return new Bookmark.Serializer();
    }

    @Override
    public SplitEnumerator<Bookmark, Boolean> createEnumerator(SplitEnumeratorContext<Bookmark> context) {
        return new NoSplits();
    }

    @Override
    public SplitEnumerator<Bookmark, Boolean> restoreEnumerator(
            SplitEnumeratorContext<Bookmark> context, Boolean checkpoint) {
        return new NoSplits();
    }

    @Override
    public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
        return new NoSplits();
    }

    private static final class NoSplits
            implements SplitEnumerator<Bookmark, Boolean>, SimpleVersionedSerializer<Boolean> {
        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<Bookmark> splits, int subtask) {}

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
