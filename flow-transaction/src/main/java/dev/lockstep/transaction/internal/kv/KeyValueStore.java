package dev.lockstep.transaction.internal.kv;

/** All that tables and operator state need of storage. */
public interface KeyValueStore extends KeyValueReader {
    void put(byte[] key, byte[] value);

    void remove(byte[] key);
}
