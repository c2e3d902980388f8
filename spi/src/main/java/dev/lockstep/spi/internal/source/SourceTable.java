package dev.lockstep.spi.internal.source;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.Set;

/**
 * A table as a source and the engine speak of it. Its columns stay as they are from one snapshot of it to the next.
 *
 * @param number names it in changes
 * @param origin whatever the source noted at the snapshot, to tell the table and its columns from later namesakes
 * @param altered the columns that the source has reported as changed since
 * @param omitted the columns that the store does not keep, of which none is in the key. Rows still have a cell for each,
 *     which is ignored. A source should send it as missing, and must not write its value to a file.
 */
public record SourceTable(int number, Relation relation, String origin, Set<String> altered, Set<String> omitted) {
    public SourceTable {
        altered = Set.copyOf(altered);
        omitted = Set.copyOf(omitted);
    }

    /** A table that has no snapshot yet. */
    public static SourceTable of(int number, Relation relation) {
        return new SourceTable(number, relation, "", Set.of(), Set.of());
    }

    public SourceTable from(String newOrigin) {
        return new SourceTable(number, relation, newOrigin, altered, omitted);
    }

    public RelationName name() {
        return relation.name();
    }
}
