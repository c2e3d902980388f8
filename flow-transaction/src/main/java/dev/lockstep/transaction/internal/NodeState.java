package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.BatchedIterator;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.KeyValueStore;
import dev.lockstep.transaction.internal.kv.Keys;
import dev.lockstep.transaction.internal.kv.ShortPartition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One operator's state: the latest, under the transaction's pending writes. A value's address is a partition key and a
 * suffix, and only suffixes within a partition have an order. Iterators allow writes while they are open, and give the
 * suffix as an entry's key.
 */
public final class NodeState {
    private static final byte[] NO_SUFFIX = {};

    /** A scan starts with a larger batch than a range, whose caller often wants only the first entry. */
    private static final int FIRST_BATCH_OF_SCAN = 9;

    private static final int FIRST_BATCH_OF_RANGE = 2;

    private final PendingState pending;
    private final Increments increments;
    private final byte[] space;
    private final Runnable countRead;

    NodeState(PendingState pending, int node, byte[] space, Runnable countRead) {
        this.pending = pending;
        this.increments = pending.incrementsOf(node);
        this.space = space;
        this.countRead = countRead;
    }

    private KeyValueStore state() {
        return pending.after(increments);
    }

    public byte @Nullable [] get(byte[] partition, byte[] suffix) {
        countRead.run();
        return state().get(Keys.inPartition(space, partition, suffix));
    }

    public boolean contains(byte[] partition, byte[] suffix) {
        return get(partition, suffix) != null;
    }

    /** Decodes the stored value, or creates one. Either way, only {@link #set} stores it. */
    public <T> T loadOrCreate(byte[] partition, byte[] suffix, Function<ByteSource, T> load, Supplier<T> create) {
        byte[] value = get(partition, suffix);
        return value == null ? create.get() : load.apply(new ByteSource(value));
    }

    public void set(byte[] partition, byte[] suffix, byte[] value) {
        state().put(Keys.inPartition(space, partition, suffix), value);
    }

    public void remove(byte[] partition, byte[] suffix) {
        state().remove(Keys.inPartition(space, partition, suffix));
    }

    /**
     * Adds to a count, which is the unsigned number that a value starts with and all that it then holds. A count of zero has no entry.
     * This is much cheaper than a read and a write, as long as nothing else touches the node before the commit.
     */
    public void add(byte[] partition, byte[] suffix, long amount) {
        countRead.run();
        pending.add(increments, Keys.inPartition(space, partition, suffix), amount);
    }

    /** Says that the values of some partitions, under no suffix, are about to be read. */
    public void prefetchValues(List<byte[]> partitions) {
        state().prefetch(bareKeys(partitions));
    }

    /** Says that some partitions are about to be scanned. */
    public void prefetchScans(List<byte[]> partitions) {
        state().prefetchPartitions(bareKeys(partitions));
    }

    private List<byte[]> bareKeys(List<byte[]> partitions) {
        List<byte[]> keys = new ArrayList<>(partitions.size());
        for (byte[] partition : partitions) {
            keys.add(Keys.inPartition(space, partition, NO_SUFFIX));
        }
        return keys;
    }

    public Iterator<Entry> scan(byte[] partition) {
        byte[] prefix = Keys.inPartition(space, partition, NO_SUFFIX);
        ShortPartition whole = state().readShort(prefix);
        if (whole == null) {
            return iterate(prefix, KeyRange.prefix(prefix), FIRST_BATCH_OF_SCAN);
        }
        countRead.run();
        return whole;
    }

    /** The suffixes from {@code from} up to but without {@code to}, which may be open. */
    public Iterator<Entry> range(byte[] partition, byte[] from, byte @Nullable [] to) {
        byte[] prefix = Keys.inPartition(space, partition, NO_SUFFIX);
        return iterate(prefix, KeyRange.within(prefix, from, to), FIRST_BATCH_OF_RANGE);
    }

    /** The same entries as {@link #range}, last first. */
    public Iterator<Entry> reverseRange(byte[] partition, byte[] from, byte @Nullable [] to) {
        byte[] prefix = Keys.inPartition(space, partition, NO_SUFFIX);
        return iterate(prefix, KeyRange.within(prefix, from, to).reversed(), FIRST_BATCH_OF_RANGE);
    }

    private Iterator<Entry> iterate(byte[] prefix, KeyRange range, int firstBatch) {
        return new BatchedIterator<>(state(), range, firstBatch, entry -> {
            countRead.run();
            return new Entry(Arrays.copyOfRange(entry.key(), prefix.length, entry.key().length), entry.value());
        });
    }

    /** Removes every partition. */
    public void clear() {
        removeAll(state(), space);
    }

    static void removeAll(KeyValueStore state, byte[] prefix) {
        new BatchedIterator<>(state, KeyRange.prefix(prefix), Entry::key).forEachRemaining(state::remove);
    }
}
