package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A table as the catalog keeps it.
 *
 * @param source the name of the source that feeds it
 * @param wanted the snapshot that it waits for
 * @param keepsUnread whether an earlier release captured all its columns, which then stay until the user has them shed
 * @param shedVersion the version that shed columns whose values may still lie in old files, or 0
 * @param stalePartitions those that it lacks while it is {@link Standing#PARTLY_FOLLOWED}
 */
public record StoredTable(
        int number,
        String source,
        RelationName name,
        Standing standing,
        TableLayout layout,
        Optional<Wanted> wanted,
        boolean keepsUnread,
        long shedVersion,
        FormerNames formerNames,
        Set<Long> stalePartitions) {
    public StoredTable {
        stalePartitions = Collections.unmodifiableSet(new TreeSet<>(stalePartitions));
    }

    /** Stores keep these names. */
    public enum Standing {
        FOLLOWED,
        /** It takes changes, but nothing may read it until its stale partitions have had a snapshot. */
        PARTLY_FOLLOWED,
        /** Its rows do not follow the source: it has had no snapshot yet, or the source lost track of it. */
        ADRIFT,
        /** Nothing reads it, and its rows are gone. Should it be needed again, it gets a new number. */
        RELEASED
    }

    /**
     * The columns of a snapshot, and those of them whose values it leaves out.
     *
     * @param isRepair whether it is to be of the table that the stored origin describes
     */
    public record Wanted(Schema schema, Set<String> omitted, boolean isRepair) {
        public Wanted {
            omitted = Collections.unmodifiableSet(new TreeSet<>(omitted));
        }

        boolean isMetBy(TableLayout copy) {
            return schema.equals(copy.schema()) && omitted.containsAll(copy.omitted());
        }

        private Set<String> kept() {
            Set<String> kept = new HashSet<>(schema.names());
            kept.removeAll(omitted);
            return kept;
        }

        /**
         * The same request under a table's new definition. A column that was kept only as part of the key no longer is.
         *
         * @param stored the table's columns until now. A request for others may use the new names already.
         */
        Wanted following(Schema stored, TypedTable next, Redefinition how) {
            Set<String> kept = kept();
            schema.key()
                    .orElse(List.of())
                    .forEach(column -> kept.remove(schema.names().get(column)));
            Set<String> unkept = new HashSet<>(next.omitted());
            unkept.removeIf(column -> (how.formerNames().containsKey(column)
                            && kept.contains(how.formerNames().get(column)))
                    || (!schema.equals(stored) && kept.contains(column)));
            return new Wanted(next.relation().schema(), unkept, isRepair);
        }

        Wanted keeping(Set<String> columns) {
            Set<String> unkept = new HashSet<>(omitted);
            unkept.removeAll(columns);
            return new Wanted(schema, unkept, isRepair);
        }
    }

    /** A table that is new to the store. */
    public static StoredTable of(int number, String source, Relation relation) {
        TableLayout layout = TableLayout.beforeSnapshot(relation.schema());
        return new StoredTable(
                number,
                source,
                relation.name(),
                Standing.ADRIFT,
                layout,
                Optional.empty(),
                false,
                0,
                FormerNames.NONE,
                Set.of());
    }

    public boolean isFollowed() {
        return standing == Standing.FOLLOWED;
    }

    /** Whether the store takes its changes, which it also does while some of its partitions are stale. */
    public boolean takesChanges() {
        return isFollowed() || standing == Standing.PARTLY_FOLLOWED;
    }

    /** Whether the table has a name now, or had it before the source renamed it. */
    public boolean wasCalled(RelationName other) {
        return name.equals(other) || formerNames.table().contains(other);
    }

    /** The column that has a name now, or else the one that had it before the source renamed it. */
    public Optional<String> presentName(String column) {
        return layout.schema().names().contains(column)
                ? Optional.of(column)
                : Optional.ofNullable(formerNames.columns().get(column));
    }

    public boolean isReleased() {
        return standing == Standing.RELEASED;
    }

    /** The newest definition that the store knows. */
    public Relation definition() {
        return new Relation(name, wanted.map(Wanted::schema).orElse(layout.schema()));
    }

    /** The columns whose values it has or waits for. */
    public Set<String> keptColumns() {
        Set<String> kept = new HashSet<>();
        if (layout.version() > 0) {
            layout.schema().names().stream()
                    .filter(column -> !layout.omitted().contains(column))
                    .forEach(kept::add);
        }
        wanted.ifPresent(copy -> kept.addAll(copy.kept()));
        return kept;
    }

    public TypedTable asStored() {
        return asStoredWithout(layout.omitted());
    }

    private TypedTable asStoredWithout(Set<String> omitted) {
        return new TypedTable(number, new Relation(name, layout.schema()), layout.origin(), layout.altered(), omitted)
                .withStalePartitions(
                        Optional.of(stalePartitions).filter(unused -> standing == Standing.PARTLY_FOLLOWED));
    }

    public Optional<TypedTable> asWanted() {
        return wanted.map(copy -> copy.isRepair()
                ? asRepairKeeping(copy)
                : new TypedTable(number, new Relation(name, copy.schema()), "", Set.of(), copy.omitted()));
    }

    /** The stored definition, with those of its columns that it keeps or that a request names. */
    TypedTable asRepairKeeping(Wanted copy) {
        Set<String> omitted = new HashSet<>(layout.omitted());
        omitted.removeAll(copy.kept());
        return asStoredWithout(omitted);
    }

    /** A caveat under the present names of the table and its columns, if it is about this table. */
    public Optional<Caveat> own(Caveat caveat) {
        Set<String> columns = caveat.columns().stream()
                .map(column -> presentName(column).orElse(column))
                .collect(Collectors.toSet());
        return Optional.of(new Caveat(caveat.hazard(), name, columns, caveat.cause()))
                .filter(unused -> wasCalled(caveat.table()));
    }

    StoredTable as(Standing newStanding) {
        return new StoredTable(
                number, source, name, newStanding, layout, wanted, keepsUnread, shedVersion, formerNames, Set.of());
    }

    /** The table with some more partitions that are stale. */
    StoredTable lacking(Set<Long> partitions) {
        Set<Long> all = new HashSet<>(stalePartitions);
        all.addAll(partitions);
        return new StoredTable(
                number,
                source,
                name,
                Standing.PARTLY_FOLLOWED,
                layout,
                wanted,
                keepsUnread,
                shedVersion,
                formerNames,
                all);
    }

    StoredTable with(TableLayout newLayout) {
        return new StoredTable(
                number,
                source,
                name,
                standing,
                newLayout,
                wanted,
                keepsUnread,
                shedVersion,
                formerNames,
                stalePartitions);
    }

    /** @param successors by old column, the new one */
    StoredTable renamed(RelationName newName, Map<String, String> successors) {
        FormerNames names = formerNames.after(name, newName, successors);
        return new StoredTable(
                number, source, newName, standing, layout, wanted, keepsUnread, shedVersion, names, stalePartitions);
    }

    public StoredTable wanting(Optional<Wanted> copy) {
        return new StoredTable(
                number, source, name, standing, layout, copy, keepsUnread, shedVersion, formerNames, stalePartitions);
    }

    /**
     * The table, waiting for a new snapshot of the columns that it has, unless it already waits for a snapshot of
     * others.
     */
    StoredTable wantingAgain() {
        return wanting(wanted.or(() -> Optional.of(new Wanted(layout.schema(), layout.omitted(), true))));
    }

    StoredTable shedAt(long version) {
        return new StoredTable(
                number, source, name, standing, layout, wanted, false, version, formerNames, stalePartitions);
    }

    void write(ByteSink out) {
        SchemaCodec.write(name, out.putUnsigned(number).putString(source));
        layout.write(out.putString(standing.name()));
        out.putList(wanted.stream().toList(), copy -> {
            SchemaCodec.write(copy.schema(), out);
            out.putList(copy.omitted(), out::putString).putByte(copy.isRepair() ? 1 : 0);
        });
        out.putByte(keepsUnread ? 1 : 0).putUnsigned(shedVersion);
        formerNames.write(out);
        out.putList(stalePartitions, partition -> out.putSigned(partition));
    }

    static StoredTable read(ByteSource in, int format) {
        return new StoredTable(
                in.getCount(),
                in.getString(),
                SchemaCodec.readName(in),
                Standing.valueOf(in.getString()),
                TableLayout.read(in, format),
                in.getOptional(() -> new Wanted(
                        SchemaCodec.readSchema(in),
                        TableLayout.readOmitted(in, format),
                        format > 1 && in.getByte() == 1)),
                format == 1 || in.getByte() == 1,
                format == 1 ? 0 : in.getUnsigned(),
                format < 4 ? FormerNames.NONE : FormerNames.read(in),
                format < 4 ? Set.of() : Set.copyOf(in.getList(in::getSigned)));
    }
}
