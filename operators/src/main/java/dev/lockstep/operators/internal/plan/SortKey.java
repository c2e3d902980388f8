package dev.lockstep.operators.internal.plan;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;

/** A column to sort by. */
public record SortKey(int column, boolean descending, boolean nullsFirst) {
    public static SortKey ascending(int column) {
        return new SortKey(column, false, false);
    }

    public static List<SortKey> renumber(List<SortKey> keys, IntUnaryOperator newIndex) {
        return Lists.map(keys, key -> key.on(newIndex.applyAsInt(key.column)));
    }

    /** A column decides nothing the second time. */
    public static List<SortKey> withoutRepeats(List<SortKey> keys) {
        Set<Integer> seen = new HashSet<>();
        return keys.stream().filter(key -> seen.add(key.column)).toList();
    }

    /** The same direction for another column. */
    public SortKey on(int newColumn) {
        return new SortKey(newColumn, descending, nullsFirst);
    }

    public SortKey reversed() {
        return new SortKey(column, !descending, !nullsFirst);
    }

    static String text(List<SortKey> keys, List<String> labels) {
        return keys.stream()
                .map(key -> labels.get(key.column)
                        + (key.descending ? " DESC" : "")
                        + (key.nullsFirst == key.descending ? "" : key.nullsFirst ? " NULLS FIRST" : " NULLS LAST"))
                .collect(Collectors.joining(", "));
    }
}
