package dev.lockstep.flink.internal.state;

import org.jspecify.annotations.Nullable;

/** A map in each shard. It has no order. */
public interface ShardedMap {
    byte[] NO_KEY = {};

    /** Another subtask's shard reads as empty, since an operator looks for its scratch state wherever that would lie. */
    byte @Nullable [] get(int shard, byte[] key);

    void put(int shard, byte[] key, byte[] value);

    void remove(int shard, byte[] key);
}
