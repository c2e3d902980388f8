package dev.lockstep.transaction.internal.kv;

import java.util.List;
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

    /**
     * All entries of a short partition at once, or null if they must be scanned.
     *
     * @param partition its bare key
     */
    default @Nullable ShortPartition readShort(byte[] partition) {
        return null;
    }

    /** How often its scans have passed many tombstones in a row. */
    default long longSkips() {
        return 0;
    }

    /** Says that some keys are about to be read or written, so that their misses of the processor's cache can overlap. */
    default void prefetch(List<byte[]> keys) {}

    /** The same for partitions that are about to be read, by their bare keys. */
    default void prefetchPartitions(List<byte[]> partitions) {}
}
