package dev.lockstep.transaction.internal.kv;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that tables and operator state need of storage. */
public interface KeyValueStore extends KeyValueReader {
    void put(byte[] key, byte[] value);

    void remove(byte[] key);

    /** Gives the new value of the key at an index. Null is no entry. */
    @FunctionalInterface
    interface Update {
        byte @Nullable [] apply(int index, byte @Nullable [] value);
    }

    /** Reads and writes some keys of one space, in order. A key may come several times. */
    default void updateAll(List<byte[]> keys, Update update) {
        prefetch(keys);
        for (int i = 0; i < keys.size(); i++) {
            byte[] value = update.apply(i, get(keys.get(i)));
            if (value == null) {
                remove(keys.get(i));
            } else {
                put(keys.get(i), value);
            }
        }
    }
}
