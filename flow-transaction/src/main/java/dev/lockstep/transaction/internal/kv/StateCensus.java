package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.ByteSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Adds up the bytes that each partitioned space has in a store, a bounded step at a time, so that writes need keep no
 * count. A run never changes, and is counted once. The memtables are counted anew in each round. The store's owner takes
 * the steps, and may write between them.
 */
public final class StateCensus {
    private static final int ENTRIES_PER_STEP = 4096;

    public record Space(int owner, int number) {
        private static Space of(byte[] key) {
            ByteSource in = new ByteSource(key);
            return new Space((int) (in.getUnsigned() / 2), in.getCount());
        }
    }

    private static final class Count {
        final Deque<Cursor> left;
        final Map<Space, Long> bytes = new HashMap<>();

        Count(List<Cursor> entries) {
            left = new ArrayDeque<>(entries);
        }

        void advance() {
            for (int taken = 0; taken < ENTRIES_PER_STEP && !left.isEmpty(); taken++) {
                Entry entry = left.element().next();
                if (entry == null) {
                    left.remove();
                } else if (!entry.isTombstone()) {
                    bytes.merge(Space.of(entry.key()), (long) entry.key().length + entry.value().length, Long::sum);
                }
            }
        }
    }

    private final RunStore store;
    private final Map<Run, Count> runs = new HashMap<>();
    private final Map<Memtable, Count> memtables = new HashMap<>();

    public StateCensus(RunStore store) {
        this.store = store;
    }

    /** Gives the sizes if this step ends a round. */
    public Optional<Map<Space, Long>> step() {
        runs.keySet().retainAll(store.runs());
        memtables.keySet().retainAll(store.partitionedMemtables());
        if (advanceOne(store.runs(), runs, StateCensus::partitionedEntriesOf)
                || advanceOne(store.partitionedMemtables(), memtables, memtable -> List.of(memtable.unsorted()))) {
            return Optional.empty();
        }
        Map<Space, Long> total = new HashMap<>();
        for (Map<?, Count> parts : List.of(runs, memtables)) {
            parts.values()
                    .forEach(count -> count.bytes.forEach((space, bytes) -> total.merge(space, bytes, Long::sum)));
        }
        memtables.clear();
        return Optional.of(total);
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
        return run.summary().shares().stream()
                .map(share -> Keys.prefixOf(share.holder()))
                .filter(Keys::isPartitioned)
                .map(prefix -> run.scan(KeyRange.prefix(prefix)))
                .toList();
    }
}
