package dev.lockstep.debezium.internal;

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

/**
 * Debezium's offset store, held in memory because the lasting copy commits with the data. It starts at the store's
 * position and is only ever given the ends of flushed transactions. Debezium acknowledges to the slot what it reads here.
 */
public final class DurableOffset implements OffsetBackingStore {
    static final String START_LSN = "lockstep.start.lsn";

    private volatile ByteBuffer offset = ByteBuffer.allocate(0);

    /**
     * With {@code lsn_proc} in the offset, Debezium would search the log for its place, remembering each LSN of the
     * first transaction, and then connect again. The server can start at a transaction's end unaided.
     */
    @Override
    public void configure(WorkerConfig config) {
        Object lsn = config.originals().get(START_LSN);
        offset = ByteBuffer.wrap(("{\"lsn\":" + lsn + ",\"lsn_commit\":" + lsn + "}").getBytes(UTF_8));
    }

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> partitions) {
        return CompletableFuture.completedFuture(
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> offset.duplicate())));
    }

    @Override
    public Future<Void> set(Map<ByteBuffer, ByteBuffer> offsets, Callback<Void> callback) {
        offsets.values().forEach(latest -> offset = latest);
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
