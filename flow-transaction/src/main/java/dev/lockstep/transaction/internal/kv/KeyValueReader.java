package dev.lockstep.transaction.internal.kv;

import org.jspecify.annotations.Nullable;

/** The reading half of an ordered store. Keys compare as unsigned bytes. */
public interface KeyValueReader {
    KeyValueReader EMPTY = new KeyValueReader() {
        @Override
        public byte @Nullable [] get(byte[] key) {
            return null;
        }

        @Override
        public Cursor scan(KeyRange range) {
            return Cursor.EMPTY;
        }
    };

    byte @Nullable [] get(byte[] key);

    Cursor scan(KeyRange range);
}
