package dev.lockstep.spi.internal.source;

import dev.lockstep.format.Columns;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.source.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The internal form of every {@link SourceTable}, with the types that a decoder needs. An encoded row has a cell for
 * each omitted column too. A source should send that cell as missing, and must not write its value to a file.
 */
public record TypedTable(int number, Relation relation, String origin, Set<String> altered, Set<String> omitted)
        implements SourceTable {
    public TypedTable {
        altered = Set.copyOf(altered);
        omitted = Set.copyOf(omitted);
    }

    /** A table that has no snapshot yet. */
    public static TypedTable of(int number, Relation relation) {
        return new TypedTable(number, relation, "", Set.of(), Set.of());
    }

    public static TypedTable of(SourceTable table) {
        if (table instanceof TypedTable own) {
            return own;
        }
        throw new IllegalArgumentException("a table must come from StoreState");
    }

    /** The same list, not a copy, so it is cheap and keeps its identity. */
    @SuppressWarnings("unchecked") // Only this class implements Table.
    public static List<TypedTable> all(List<? extends SourceTable> tables) {
        return (List<TypedTable>) tables;
    }

    public RelationName name() {
        return relation.name();
    }

    @Override
    public Optional<String> schemaName() {
        return Optional.ofNullable(name().schema());
    }

    @Override
    public String tableName() {
        return name().name();
    }

    @Override
    public Columns columns() {
        return new SchemaColumns(relation.schema());
    }

    @Override
    public TypedTable withOrigin(String newOrigin) {
        return new TypedTable(number, relation, newOrigin, altered, omitted);
    }
}
