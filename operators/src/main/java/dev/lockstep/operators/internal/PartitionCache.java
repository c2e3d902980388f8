package dev.lockstep.operators.internal;

import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Remembers the short partitions that an operator has scanned, so that the rows of a batch which meet the same key read it once. The
 * operator must report each of its writes.
 */
final class PartitionCache {
    private static final int MAX_ENTRIES = 8;
    private static final int MAX_BYTES = 4 << 20;
    private static final long OVERHEAD_BYTES = 100;

    private final NodeState state;
    private final Map<ByteKey, List<Entry>> partitions = new HashMap<>();
    private long bytes;

    PartitionCache(NodeState state) {
        this.state = state;
    }

    Iterator<Entry> scan(byte[] partition) {
        ByteKey key = new ByteKey(partition);
        List<Entry> known = partitions.get(key);
        return known != null ? known.iterator() : read(key);
    }

    private Iterator<Entry> read(ByteKey key) {
        List<Entry> entries = new ArrayList<>(1);
        long size = OVERHEAD_BYTES + key.bytes().length;
        Iterator<Entry> stored = state.scan(key.bytes());
        while (entries.size() < MAX_ENTRIES && size < MAX_BYTES && stored.hasNext()) {
            Entry entry = stored.next();
            entries.add(entry);
            size += OVERHEAD_BYTES + entry.key().length + entry.value().length;
        }
        if (stored.hasNext()) {
            return new Resumed(entries.iterator(), stored);
        }
        if (bytes + size > MAX_BYTES) {
            partitions.clear();
            bytes = 0;
        }
        partitions.put(key, entries);
        bytes += size;
        return entries.iterator();
    }

    void forget(byte[] partition) {
        if (!partitions.isEmpty()) {
            partitions.remove(new ByteKey(partition));
        }
    }

    /** A scan whose first entries have already been taken from it. */
    private record Resumed(Iterator<Entry> taken, Iterator<Entry> rest) implements Iterator<Entry> {
        @Override
        public boolean hasNext() {
            return taken.hasNext() || rest.hasNext();
        }

        @Override
        public Entry next() {
            return taken.hasNext() ? taken.next() : rest.next();
        }
    }
}
