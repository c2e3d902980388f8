package dev.lockstep.format.internal.catalog;

import dev.lockstep.format.internal.type.Relation;
import java.util.HashSet;
import java.util.Set;

/**
 * A table of a source, with the columns that some views read of it.
 *
 * @param reads the names of the columns that they read
 */
public record TableUse(Relation table, Set<String> reads) {
    public TableUse {
        reads = Set.copyOf(reads);
    }

    /** A table that is captured, but that no view reads. */
    public static TableUse of(Relation table) {
        return new TableUse(table, Set.of());
    }

    /** Both uses of one table, by the later definition. */
    public TableUse and(TableUse later) {
        Set<String> both = new HashSet<>(reads);
        both.addAll(later.reads);
        return new TableUse(later.table, both);
    }
}
