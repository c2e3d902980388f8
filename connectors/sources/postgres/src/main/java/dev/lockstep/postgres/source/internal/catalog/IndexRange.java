package dev.lockstep.postgres.source.internal.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * Some consecutive keys of an index, both ends included. No query returns a deleted row, so its key is found by asking about ever
 * narrower ranges.
 */
record IndexRange(long first, long last) {
    static final IndexRange OIDS = new IndexRange(1, 0xFFFF_FFFFL);

    private static final int PARTS = 128;

    static IndexRange of(long key) {
        return new IndexRange(key, key);
    }

    boolean isSingle() {
        return first == last;
    }

    List<IndexRange> split() {
        long width = (last - first) / PARTS + 1;
        return LongStream.iterate(first, start -> start <= last, start -> start + width)
                .mapToObj(start -> new IndexRange(start, Math.min(last, start + width - 1)))
                .toList();
    }

    /** @param occupied picks those of some ranges that hold a key which is sought */
    Set<Long> search(UnaryOperator<List<IndexRange>> occupied) {
        Set<Long> keys = new TreeSet<>();
        for (List<IndexRange> ranges = split(); !ranges.isEmpty(); ) {
            List<IndexRange> narrower = new ArrayList<>();
            for (IndexRange range : occupied.apply(ranges)) {
                if (range.isSingle()) {
                    keys.add(range.first);
                } else {
                    narrower.addAll(range.split());
                }
            }
            ranges = narrower;
        }
        return keys;
    }
}
