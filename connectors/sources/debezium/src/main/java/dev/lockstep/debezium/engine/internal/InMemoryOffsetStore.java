package dev.lockstep.debezium.engine.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.OffsetBackingStore;
import org.apache.kafka.connect.util.Callback;

/** Debezium's offset store. It only tells the connector where to start, because the store commits the real position with the data. */
public final class InMemoryOffsetStore implements OffsetBackingStore {
    public static final String START = "lockstep.start.offset";

    private volatile ByteBuffer offset = ByteBuffer.allocate(0);

    @Override
    public void configure(WorkerConfig config) {
        offset = ByteBuffer.wrap(String.valueOf(config.originals().get(START)).getBytes(UTF_8));
    }

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> partitions) {
        return CompletableFuture.completedFuture(
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> offset.duplicate())));
    }

    @Override
    public Future<Void> set(Map<ByteBuffer, ByteBuffer> offsets, Callback<Void> callback) {

        callback.onCompletion(null, null);
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public Set<Map<String, Object>> connectorPartitions(String connector) {
        return Set.of();
    }

    @Override
    public void start() {}

    @Override
    public void stop() {}
}
