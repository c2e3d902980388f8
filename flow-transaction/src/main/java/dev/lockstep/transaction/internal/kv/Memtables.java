package dev.lockstep.transaction.internal.kv;

import java.util.List;
import java.util.stream.Stream;

/**
 * A store's entries in memory, in two memtables with no key in common. Tables are mostly appended to, and operator state is
 * visited again and again, so the first can go to disk early and leave the memory to the second.
 */
record Memtables(Memtable ordered, Memtable partitioned) {
    Memtables() {
        this(new Memtable(), new Memtable());
    }

    Memtable holding(byte[] key) {
        return Keys.isPartitioned(key) ? partitioned : ordered;
    }

    /** Adds a cursor for each memtable that may hold something in the range. */
    void scan(KeyRange range, List<Cursor> layers) {
        byte[] from = range.from();
        byte[] to = range.to();
        if (to != null && to.length > 0 && from.length > 0 && from[0] == to[0]) {
            layers.add(holding(from).scan(range));
        } else {
            layers.add(ordered.scan(range));
            layers.add(partitioned.scan(range));
        }
    }

    long bytes() {
        return ordered.bytes() + partitioned.bytes();
    }

    /** Stops the memtables from taking writes, and gives those that have entries. */
    List<Memtable.Sealed> seal() {
        return Stream.of(ordered, partitioned)
                .filter(memtable -> memtable.entries() > 0)
                .map(Memtable::seal)
                .toList();
    }
}
