package dev.lockstep.format.internal.source;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.Set;

/**
 * A table as a source and the engine speak of it. Its columns stay as they are from one snapshot of it to the next.
 *
 * @param number names it in changes
 * @param origin whatever the source noted at the snapshot, to tell the table and its columns from later namesakes
 * @param altered the columns that the source has reported as changed since
 */
public record SourceTable(int number, Relation relation, String origin, Set<String> altered) {
    public SourceTable {
        altered = Set.copyOf(altered);
    }

    /** A table that has no snapshot yet. */
    public static SourceTable of(int number, Relation relation) {
        return new SourceTable(number, relation, "", Set.of());
    }

    public SourceTable from(String newOrigin) {
        return new SourceTable(number, relation, newOrigin, altered);
    }

    public RelationName name() {
        return relation.name();
    }
}
