package dev.lockstep.spi.internal.source;

import dev.lockstep.format.Columns;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.source.Table;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What every {@link Table} is, with the types that a decoder needs. An encoded row has a cell for each omitted column too. A
 * source should send that cell as missing, and must not write its value to a file.
 */
public record SourceTable(int number, Relation relation, String origin, Set<String> altered, Set<String> omitted)
        implements Table {
    public SourceTable {
        altered = Set.copyOf(altered);
        omitted = Set.copyOf(omitted);
    }

    /** A table that has no snapshot yet. */
    public static SourceTable of(int number, Relation relation) {
        return new SourceTable(number, relation, "", Set.of(), Set.of());
    }

    public static SourceTable of(Table table) {
        if (table instanceof SourceTable own) {
            return own;
        }
        throw new IllegalArgumentException("a table must come from StoreState");
    }

    /** The same list, not a copy, so it is cheap and keeps its identity. */
    @SuppressWarnings("unchecked") // Only this class implements Table.
    public static List<SourceTable> all(List<? extends Table> tables) {
        return (List<SourceTable>) tables;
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
    public SourceTable withOrigin(String newOrigin) {
        return new SourceTable(number, relation, newOrigin, altered, omitted);
    }
}
