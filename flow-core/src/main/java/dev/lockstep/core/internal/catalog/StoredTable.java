package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Collections;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A table as the catalog keeps it.
 *
 * @param source the name of the source that feeds it
 * @param wanted the snapshot that it waits for
 * @param keepsUnread whether an earlier release captured all its columns, which then stay until the user has them shed
 * @param shedVersion the version that shed columns whose values may still lie in old files, or 0
 */
public record StoredTable(
        int number,
        String source,
        RelationName name,
        Standing standing,
        TableLayout layout,
        Optional<Wanted> wanted,
        boolean keepsUnread,
        long shedVersion) {
    /** Stores keep these names. */
    public enum Standing {
        FOLLOWED,
        /** Its rows do not follow the source: it has had no snapshot yet, or the source lost track of it. */
        ADRIFT,
        /** Nothing reads it, and its rows are gone. Should it be needed again, it gets a new number. */
        RELEASED
    }

    /**
     * The columns of a snapshot, and those of them whose values it leaves out.
     *
     * @param isRepair whether it is to be of the table just as the last one knew it
     */
    public record Wanted(Schema schema, Set<String> omitted, boolean isRepair) {
        public Wanted {
            omitted = Collections.unmodifiableSet(new TreeSet<>(omitted));
        }

        boolean isMetBy(TableLayout copy) {
            return schema.equals(copy.schema()) && omitted.containsAll(copy.omitted());
        }
    }

    /** A table that is new to the store. */
    public static StoredTable of(int number, String source, Relation relation) {
        TableLayout layout = TableLayout.beforeSnapshot(relation.schema());
        return new StoredTable(number, source, relation.name(), Standing.ADRIFT, layout, Optional.empty(), false, 0);
    }

    public boolean isFollowed() {
        return standing == Standing.FOLLOWED;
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
        wanted.ifPresent(copy -> copy.schema().names().stream()
                .filter(column -> !copy.omitted().contains(column))
                .forEach(kept::add));
        return kept;
    }

    public TypedTable asStored() {
        return new TypedTable(
                number, new Relation(name, layout.schema()), layout.origin(), layout.altered(), layout.omitted());
    }

    public Optional<TypedTable> asWanted() {
        return wanted.map(copy -> copy.isRepair()
                ? asStored()
                : new TypedTable(number, new Relation(name, copy.schema()), "", Set.of(), copy.omitted()));
    }

    StoredTable as(Standing newStanding) {
        return new StoredTable(number, source, name, newStanding, layout, wanted, keepsUnread, shedVersion);
    }

    StoredTable with(TableLayout newLayout) {
        return new StoredTable(number, source, name, standing, newLayout, wanted, keepsUnread, shedVersion);
    }

    public StoredTable wanting(Optional<Wanted> copy) {
        return new StoredTable(number, source, name, standing, layout, copy, keepsUnread, shedVersion);
    }

    /**
     * The table, waiting for a new snapshot of the columns that it has, unless it already waits for a snapshot of
     * others.
     */
    StoredTable wantingAgain() {
        return wanting(wanted.or(() -> Optional.of(new Wanted(layout.schema(), layout.omitted(), true))));
    }

    StoredTable shedAt(long version) {
        return new StoredTable(number, source, name, standing, layout, wanted, false, version);
    }

    void write(ByteSink out) {
        SchemaCodec.write(name, out.putUnsigned(number).putString(source));
        layout.write(out.putString(standing.name()));
        out.putList(wanted.stream().toList(), copy -> {
            SchemaCodec.write(copy.schema(), out);
            out.putList(copy.omitted(), out::putString).putByte(copy.isRepair() ? 1 : 0);
        });
        out.putByte(keepsUnread ? 1 : 0).putUnsigned(shedVersion);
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
                format == 1 ? 0 : in.getUnsigned());
    }
}
