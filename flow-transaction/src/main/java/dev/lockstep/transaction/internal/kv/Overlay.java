package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.file.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pending writes over a store that they leave untouched. Past their budget they spill to scratch runs. */
public final class Overlay implements KeyValueStore, AutoCloseable {
    private static final int PREFETCHED_BYTES = 8 << 10;
    private static final long MAX_CACHE_BYTES = 4 << 20;

    private final KeyValueReader base;
    private final Path scratch;
    private final long budgetBytes;
    private final Memtable writes = new Memtable();
    private final OpenRuns spilled = new OpenRuns(0);
    private @Nullable Spill spill;
    private long ownLongSkips;
    private final Runnable onLongSkip = this::countLongSkip;
    private long longSkipsAtClear;

    /**
     * Partitions with pending writes, which the base cannot cache. It is null until a scan has passed many tombstones, since
     * without those a scan costs little more than a hit.
     */
    private @Nullable PartitionCache shortPartitions;

    private record Spill(Path path, RunFolder runs) {}

    /** Takes a pending write. The value is null for a removal. */
    @FunctionalInterface
    public interface Target {
        void write(byte[] key, byte @Nullable [] value);
    }

    public Overlay(KeyValueReader base, Path scratch, long budgetBytes) {
        this.base = base;
        this.scratch = scratch;
        this.budgetBytes = budgetBytes;
        this.longSkipsAtClear = base.longSkips();
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        byte[] value = writes.get(key);
        if (value == null) {
            value = spilled.get(key);
        }
        return value == null ? base.get(key) : Entry.unlessTombstone(value);
    }

    @Override
    public Cursor scan(KeyRange range) {
        List<Cursor> layers = pendingLayers(range);
        if (layers.size() == 1 && layers.get(0) == Cursor.EMPTY) {
            return base.scan(range);
        }
        layers.add(base.scan(range));
        return MergedCursor.live(layers, range, onLongSkip);
    }

    private void countLongSkip() {
        ownLongSkips++;
    }

    @Override
    public long longSkips() {
        return ownLongSkips + base.longSkips();
    }

    @Override
    public @Nullable ShortPartition readShort(byte[] partition) {
        if (spill == null && !writes.mayHold(partition)) {
            return base.readShort(partition);
        }
        return longSkips() == longSkipsAtClear ? null : readThroughCache(partition);
    }

    private @Nullable ShortPartition readThroughCache(byte[] partition) {
        if (shortPartitions == null) {
            shortPartitions = new PartitionCache(Math.min(budgetBytes / 8, MAX_CACHE_BYTES));
        }
        byte[] packed = shortPartitions.get(partition);
        if (packed == null) {
            packed = shortPartitions.load(partition, this);
        }
        return packed == null ? null : new ShortPartition(packed);
    }

    private void forgetCached(byte[] key) {
        if (shortPartitions != null) {
            shortPartitions.forget(key);
        }
    }

    @Override
    public void prefetch(List<byte[]> keys) {
        writes.prefetch(keys);
        base.prefetch(keys);
    }

    @Override
    public void prefetchPartitions(List<byte[]> partitions) {
        writes.prefetch(partitions);
        base.prefetchPartitions(partitions);
    }

    private List<Cursor> pendingLayers(KeyRange range) {
        List<Cursor> layers = new ArrayList<>(2);
        layers.add(writes.scan(range));
        spilled.scan(range, layers);
        return layers;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        forgetCached(key);
        writes.put(key, value);
        if (writes.bytes() > budgetBytes) {
            spill();
        }
    }

    @Override
    public void remove(byte[] key) {
        // Writes a tombstone only if there is an entry to hide. A partition whose one row keeps changing would
        // otherwise fill with tombstones that each scan must pass.
        if (spilled.mayContain(key) || base.get(key) != null) {
            put(key, Entry.TOMBSTONE);
        } else {
            forgetCached(key);
            writes.erase(key);
        }
    }

    private void spill() {
        if (spill == null) {
            Path path = Disk.attempt(scratch, () -> Files.createTempDirectory(scratch, "pending"));
            spill = new Spill(path, new RunFolder(path, RunFolder.Role.PENDING));
        }
        List<Run.Summary> runs =
                spill.runs().flush(List.of(writes.seal()), spilled.summaries(), namespace -> true, false);
        spilled.replaceWith(runs, spill.runs());
        spill.runs().retain(runs);
        writes.clear();
    }

    public boolean isEmpty() {
        return writes.entries() == 0 && spill == null;
    }

    /** Hands over the pending writes in key order, and forgets them. */
    public void drainTo(Target target) {
        Cursor entries = spill == null ? writes.seal().sorted().get() : merged();
        entries.forEachRemaining(entry -> target.write(entry.key(), Entry.unlessTombstone(entry.value())));
        clear();
    }

    /** Makes the pending writes in a store, and forgets them. */
    public void commitTo(KeyValueStore store) {
        Cursor entries = spill == null ? writes.unsorted() : merged();
        List<byte[]> keys = new ArrayList<>();
        List<byte[]> values = new ArrayList<>();
        for (Entry entry = entries.next(); entry != null; keys.clear(), values.clear()) {
            for (long bytes = 0; entry != null && bytes < PREFETCHED_BYTES; entry = entries.next()) {
                keys.add(entry.key());
                values.add(entry.value());
                bytes += entry.key().length + entry.value().length;
            }
            store.prefetch(keys);
            for (int i = 0; i < keys.size(); i++) {
                if (values.get(i) == Entry.TOMBSTONE) {
                    store.remove(keys.get(i));
                } else {
                    store.put(keys.get(i), values.get(i));
                }
            }
        }
        clear();
    }

    private Cursor merged() {
        return MergedCursor.withTombstones(pendingLayers(KeyRange.ALL), KeyRange.ALL);
    }

    public void clear() {
        writes.clear();
        shortPartitions = null;
        longSkipsAtClear = longSkips();
        if (spill != null) {
            spilled.close();
            Disk.delete(spill.path());
            spill = null;
        }
    }

    @Override
    public void close() {
        clear();
    }
}
