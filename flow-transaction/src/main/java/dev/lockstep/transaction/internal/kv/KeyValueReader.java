package dev.lockstep.transaction.internal.kv;

import org.jspecify.annotations.Nullable;

/** The reading half of an ordered store. Keys compare as unsigned bytes. */
public interface KeyValueReader {
    byte @Nullable [] get(byte[] key);

    Cursor scan(KeyRange range);
}
