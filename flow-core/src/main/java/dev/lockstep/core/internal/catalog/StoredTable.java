package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import java.util.Optional;
import java.util.Set;

/**
 * A table as the catalog keeps it.
 *
 * @param source the name of the source that feeds it
 * @param wanted the columns of the snapshot that it waits for
 */
public record StoredTable(
        int number, String source, RelationName name, Standing standing, TableLayout layout, Optional<Schema> wanted) {
    /** Stores keep these names. */
    public enum Standing {
        FOLLOWED,
        /** Its rows do not follow the source: it has had no snapshot yet, or the source lost track of it. */
        ADRIFT,
        /** Nothing reads it, and its rows are gone. Should it be needed again, it gets a new number. */
        RELEASED
    }

    public boolean isFollowed() {
        return standing == Standing.FOLLOWED;
    }

    public boolean isReleased() {
        return standing == Standing.RELEASED;
    }

    /** The newest definition that the store knows. */
    Relation definition() {
        return new Relation(name, wanted.orElse(layout.schema()));
    }

    public SourceTable asStored() {
        return new SourceTable(
                number, new Relation(name, layout.schema()), layout.origin(), layout.altered(), Set.of());
    }

    public Optional<SourceTable> asWanted() {
        return wanted.map(schema -> SourceTable.of(number, new Relation(name, schema)));
    }

    StoredTable as(Standing newStanding) {
        return new StoredTable(number, source, name, newStanding, layout, wanted);
    }

    StoredTable with(TableLayout newLayout) {
        return new StoredTable(number, source, name, standing, newLayout, wanted);
    }

    StoredTable wanting(Optional<Schema> schema) {
        return new StoredTable(number, source, name, standing, layout, schema);
    }

    void write(ByteSink out) {
        SchemaCodec.write(name, out.putUnsigned(number).putString(source));
        layout.write(out.putString(standing.name()));
        out.putList(wanted.stream().toList(), schema -> SchemaCodec.write(schema, out));
    }

    static StoredTable read(ByteSource in) {
        return new StoredTable(
                in.getCount(),
                in.getString(),
                SchemaCodec.readName(in),
                Standing.valueOf(in.getString()),
                TableLayout.read(in),
                in.getOptional(() -> SchemaCodec.readSchema(in)));
    }
}
