package dev.lockstep.flink.internal.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lockstep.transaction.internal.kv.Entry;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;

/** Flink's keyed state as a {@link ShardedMap}. It takes only Flink's own serializers, so every state backend can hold it. */
public final class KeyedMap implements ShardedMap {
    private final MapState<String, byte[]> state;
    private final IntPredicate isOwned;
    private final IntConsumer enter;

    /** @param enter makes a shard's key the current one */
    public KeyedMap(String name, RuntimeContext context, IntPredicate isOwned, IntConsumer enter) {
        this.state = context.getMapState(
                new MapStateDescriptor<>(name, StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
        this.isOwned = isOwned;
        this.enter = enter;
    }

    @Override
    public byte @Nullable [] get(int shard, byte[] key) {
        return isOwned.test(shard) ? ask(shard, () -> state.get(text(key))) : null;
    }

    @Override
    public void put(int shard, byte[] key, byte[] value) {
        tell(shard, () -> state.put(text(key), value));
    }

    @Override
    public void remove(int shard, byte[] key) {
        tell(shard, () -> state.remove(text(key)));
    }

    /** The entries of a shard, which must not change meanwhile. */
    public Iterator<Entry> entries(int shard) {
        return new IteratorOfEntries(ask(shard, state::iterator));
    }

    public void clear(int shard) {
        tell(shard, state::clear);
    }

    /** Turns a key into a string, since the heap backend compares keys with equals, and an array's is its identity. */
    private static String text(byte[] key) {
        return new String(key, ISO_8859_1);
    }

    private void tell(int shard, RunnableWithException write) {
        ask(shard, () -> {
            write.run();
            return true;
        });
    }

    private <T> T ask(int shard, Callable<T> access) {
        if (!isOwned.test(shard)) {
            throw new IllegalStateException("shard " + shard + " is another subtask's");
        }
        enter.accept(shard);
        try {
            return access.call();
        } catch (Exception e) {
            throw new FlinkRuntimeException("the state backend has failed", e);
        }
    }

    private record IteratorOfEntries(Iterator<Map.Entry<String, byte[]>> stored) implements Iterator<Entry> {
        @Override
        public boolean hasNext() {
            return stored.hasNext();
        }

        @Override
        public Entry next() {
            Map.Entry<String, byte[]> entry = stored.next();
            return new Entry(entry.getKey().getBytes(ISO_8859_1), entry.getValue());
        }
    }
}
