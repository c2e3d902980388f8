package dev.lockstep.spi.internal.source;

import dev.lockstep.format.Columns;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.source.SourceTable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The internal form of every {@link SourceTable}, with the types that a decoder needs. An encoded row has a cell for
 * each omitted column too. A source should send that cell as missing, and must not write its value to a file.
 *
 * @param redefinition how it continues the table that the store gave out, if the source has {@linkplain #redefined redefined} it
 * @param stalePartitions present while {@linkplain ReporterDetails#repairPartitions some partitions are repaired}. A snapshot of
 *     the table then holds only these, of which there may be none.
 */
public record TypedTable(
        int number,
        Relation relation,
        String origin,
        Set<String> altered,
        Set<String> omitted,
        Optional<Redefinition> redefinition,
        Optional<Set<Long>> stalePartitions)
        implements SourceTable {
    public TypedTable {
        altered = Set.copyOf(altered);
        omitted = Set.copyOf(omitted);
        stalePartitions = stalePartitions.map(Set::copyOf);
    }

    public TypedTable(int number, Relation relation, String origin, Set<String> altered, Set<String> omitted) {
        this(number, relation, origin, altered, omitted, Optional.empty(), Optional.empty());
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
        return new TypedTable(number, relation, newOrigin, altered, omitted, redefinition, stalePartitions);
    }

    public TypedTable withAltered(Set<String> columns) {
        return new TypedTable(number, relation, origin, columns, omitted, redefinition, stalePartitions);
    }

    public TypedTable withOmitted(Set<String> columns) {
        return new TypedTable(number, relation, origin, altered, columns, redefinition, stalePartitions);
    }

    public TypedTable withStalePartitions(Optional<Set<Long>> partitions) {
        return new TypedTable(number, relation, origin, altered, omitted, redefinition, partitions);
    }

    /**
     * The store's table under its present name, columns and key, for {@link ReporterDetails#redefine} or for a snapshot of all
     * its rows. Besides the columns that identify a row, it keeps only those that continue a kept one.
     */
    public TypedTable redefined(Relation now, Redefinition how) {
        if (redefinition.isPresent()) {
            throw new IllegalStateException("only a table that comes from the store can be redefined");
        }
        Set<String> unkept = new HashSet<>(now.schema().names());
        how.formerNames().forEach((column, former) -> {
            if (relation.schema().names().contains(former) && !omitted.contains(former)) {
                unkept.remove(column);
            }
        });
        now.schema()
                .key()
                .orElse(List.of())
                .forEach(column -> unkept.remove(now.schema().names().get(column)));
        if (now.isPartitioned()) {
            unkept.remove(Relation.PARTITION.name());
        }
        return new TypedTable(number, now, origin, Set.of(), unkept, Optional.of(how), Optional.empty());
    }
}
