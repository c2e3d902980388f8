package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.ByteSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Adds up the bytes that each partitioned space has in a store, a bounded step at a time, so that writes need keep no
 * count. A run is counted once, and a memtable again and again. Under load both are replaced before they are counted
 * through, so the rest is estimated: a run knows each owner's bytes, and a memtable its number of entries. The thread
 * that owns the store takes the steps, and may write between them.
 */
public final class StateSizeCounter {
    private static final int ENTRIES_PER_STEP = 4096;

    public record Space(int owner, int number) {
        private static Space of(byte[] key) {
            ByteSource in = new ByteSource(key);
            return new Space(ownerIn(in), in.getCount());
        }
    }

    private static final class Count {
        final Deque<Cursor> left;
        final Map<Space, Long> bytes = new HashMap<>();
        long seen;

        Count(List<Cursor> entries) {
            left = new ArrayDeque<>(entries);
        }

        void addTo(Map<Space, Long> sizes, long entries) {
            double scale = (double) entries / seen;
            bytes.forEach((space, size) -> sizes.merge(space, Math.round(size * scale), Long::sum));
        }

        void advance() {
            for (int taken = 0; taken < ENTRIES_PER_STEP && !left.isEmpty(); taken++) {
                Entry entry = left.element().next();
                if (entry == null) {
                    left.remove();
                } else {
                    seen++;
                    bytes.merge(Space.of(entry.key()), (long) entry.key().length + entry.value().length, Long::sum);
                }
            }
        }
    }

    private final RunStore store;
    private final Map<Run, Count> runs = new HashMap<>();
    private final Map<Memtable, Count> memtables = new HashMap<>();
    private final Map<Memtable, Count> bestCounts = new HashMap<>();

    public StateSizeCounter(RunStore store) {
        this.store = store;
    }

    /** Takes a step, and more while there is time. The sizes are exact if that was time enough. */
    public Map<Space, Long> count(BooleanSupplier hasTime) {
        runs.keySet().retainAll(store.runs());
        memtables.keySet().retainAll(store.partitionedMemtables());
        bestCounts.keySet().retainAll(store.partitionedMemtables());
        boolean wasInMemory;
        boolean wasOnDisk;
        do {
            wasInMemory = advanceOne(store.partitionedMemtables(), memtables, memtable -> List.of(memtable.unsorted()));
            wasOnDisk = advanceOne(store.runs(), runs, StateSizeCounter::partitionedEntriesOf);
        } while ((wasInMemory || wasOnDisk) && hasTime.getAsBoolean());
        Map<Space, Long> sizes = new HashMap<>();
        addMemtables(sizes);
        addRuns(sizes);
        return sizes;
    }

    private void addMemtables(Map<Space, Long> sizes) {
        memtables.forEach((memtable, count) -> {
            Count best = bestCounts.merge(
                    memtable, count, (old, latest) -> latest.left.isEmpty() || latest.seen > old.seen ? latest : old);
            best.addTo(sizes, memtable.entries());
        });
        if (memtables.values().stream().allMatch(count -> count.left.isEmpty())) {
            memtables.clear();
        }
    }

    private void addRuns(Map<Space, Long> sizes) {
        Map<Integer, Long> uncounted = new HashMap<>();
        for (Run run : store.runs()) {
            Count count = runs.get(run);
            if (count != null && count.left.isEmpty()) {
                count.addTo(sizes, count.seen);
            } else {
                partitionedSharesOf(run)
                        .forEach(span -> uncounted.merge(
                                ownerIn(new ByteSource(Keys.prefixOf(span.namespace()))), span.bytes(), Long::sum));
            }
        }
        uncounted.forEach((owner, bytes) -> spread(bytes, owner, sizes));
    }

    /**
     * Spreads uncounted bytes over an owner's spaces by their sizes. Space 0 takes the remainder, so that the sum is
     * exact.
     */
    private static void spread(long bytes, int owner, Map<Space, Long> sizes) {
        Map<Space, Long> known = new HashMap<>(sizes);
        known.keySet().removeIf(space -> space.owner() != owner);
        double total = known.values().stream().mapToLong(Long::longValue).sum();
        known.replaceAll((space, size) -> (long) (bytes * (size / total)));
        known.merge(
                new Space(owner, 0),
                bytes - known.values().stream().mapToLong(Long::longValue).sum(),
                Long::sum);
        known.forEach((space, part) -> sizes.merge(space, part, Long::sum));
    }

    private static int ownerIn(ByteSource key) {
        return (int) (key.getUnsigned() / 2);
    }

    /** Says whether any part was left to count. */
    private static <T> boolean advanceOne(List<T> parts, Map<T, Count> counts, Function<T, List<Cursor>> entries) {
        for (T part : parts) {
            Count count = counts.computeIfAbsent(part, unused -> new Count(entries.apply(part)));
            if (!count.left.isEmpty()) {
                count.advance();
                return true;
            }
        }
        return false;
    }

    private static List<Cursor> partitionedEntriesOf(Run run) {
        return partitionedSharesOf(run)
                .map(span -> run.scan(KeyRange.prefix(Keys.prefixOf(span.namespace()))))
                .toList();
    }

    private static Stream<NamespaceSpan> partitionedSharesOf(Run run) {
        return run.summary().spans().stream().filter(span -> Keys.isPartitioned(Keys.prefixOf(span.namespace())));
    }
}
