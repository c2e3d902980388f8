package dev.lockstep.plan.internal;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.SortKeys;
import dev.lockstep.expressions.internal.collation.TextOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;

/** A column to sort by. */
public record SortKey(int column, boolean descending, boolean nullsFirst, TextOrder collation) {
    public static SortKey ascending(int column) {
        return new SortKey(column, false, false, TextOrder.CODE_POINT);
    }

    public static List<SortKey> renumber(List<SortKey> keys, IntUnaryOperator newIndex) {
        return Lists.map(keys, key -> key.on(newIndex.applyAsInt(key.column)));
    }

    /** A column decides nothing once its different values have been told apart. */
    public static List<SortKey> withoutRepeats(List<SortKey> keys) {
        List<SortKey> kept = new ArrayList<>();
        for (SortKey key : keys) {
            if (kept.stream().noneMatch(earlier -> earlier.settles(key))) {
                kept.add(key);
            }
        }
        return List.copyOf(kept);
    }

    /** Whether rows that are equal on this key are equal on another. */
    public boolean settles(SortKey other) {
        return column == other.column && (collation.isDeterministic() || collation.equals(other.collation));
    }

    /** Adds a row's value to a key. */
    public void write(Block values, int row, SortKeys out) {
        out.put(values, row, descending, nullsFirst, collation);
    }

    /** The same direction for another column. */
    public SortKey on(int newColumn) {
        return new SortKey(newColumn, descending, nullsFirst, collation);
    }

    public SortKey reversed() {
        return new SortKey(column, !descending, !nullsFirst, collation);
    }

    static String text(List<SortKey> keys, List<String> labels) {
        return keys.stream()
                .map(key -> labels.get(key.column)
                        + (key.collation.isCodePoint() ? "" : " COLLATE \"" + key.collation.name() + "\"")
                        + (key.descending ? " DESC" : "")
                        + (key.nullsFirst == key.descending ? "" : key.nullsFirst ? " NULLS FIRST" : " NULLS LAST"))
                .collect(Collectors.joining(", "));
    }
}
