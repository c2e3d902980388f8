package dev.lockstep.format.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.Repair;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.Type;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Maps deltas to Arrow rows that are shaped like the JSON lines: a revision, and structs before, after and commit. */
public final class ArrowDeltaRows {
    private static final int REVISION = 0;
    private static final int BEFORE = 1;
    private static final int AFTER = 2;
    private static final int COMMIT = 3;
    private static final ArrowColumns COMMIT_COLUMNS = new ArrowColumns(List.of(
            new Column("transaction", Type.TEXT, true),
            new Column("rows", Type.BIGINT, false),
            new Column("changes", Type.BIGINT, false),
            new Column("digest", Type.TEXT, false),
            new Column("chain", Type.TEXT, false),
            new Column("version", Type.BIGINT, false),
            new Column("time", Type.of(Kind.TIMESTAMPTZ), false),
            new Column("identity", Type.TEXT, false),
            new Column("repair_cause", Type.TEXT, true),
            new Column("repair_first_version", Type.BIGINT, true)));

    private final ArrowColumns beforeColumns;
    private final ArrowColumns afterColumns;

    public ArrowDeltaRows(Schema schema) {
        this(schema, schema);
    }

    /** For a revision that changes the columns. */
    public ArrowDeltaRows(Schema before, Schema after) {
        beforeColumns = new ArrowColumns(before.columns());
        afterColumns = new ArrowColumns(after.columns());
    }

    public List<Field> fields() {
        return List.of(
                Field.notNullable("revision", new ArrowType.Int(Long.SIZE, true)),
                struct("before", beforeColumns),
                struct("after", afterColumns),
                struct("commit", COMMIT_COLUMNS));
    }

    /** Whether these rows can go on in a stream that was begun for the others. Only the names of SQL types may differ. */
    public boolean hasTypesOf(ArrowDeltaRows other) {
        return beforeColumns.hasTypesOf(other.beforeColumns) && afterColumns.hasTypesOf(other.afterColumns);
    }

    private static Field struct(String name, ArrowColumns members) {
        return new Field(name, FieldType.nullable(ArrowType.Struct.INSTANCE), members.fields());
    }

    /** Writes at an index of vectors that are null there so far, and gives the bytes written. */
    public long setChange(
            List<FieldVector> vectors, int index, long revision, byte @Nullable [] before, byte @Nullable [] after) {
        ((BigIntVector) vectors.get(REVISION)).setSafe(index, revision);
        return set(vectors.get(BEFORE), index, beforeColumns, before)
                + set(vectors.get(AFTER), index, afterColumns, after);
    }

    /** As {@link #setChange}. */
    public long setCommit(List<FieldVector> vectors, int index, StoredManifest manifest) {
        String transaction = manifest.commit().transaction();
        Instant time = manifest.commit().time();
        byte[] row = RowWriter.rowOf(Arrays.asList(
                transaction == null ? null : transaction.getBytes(UTF_8),
                manifest.totals().rows(),
                manifest.changes(),
                manifest.totals().digest().toString().getBytes(UTF_8),
                manifest.totals().chain().toString().getBytes(UTF_8),
                manifest.commit().version(),
                time.getEpochSecond() * Temporals.MICROS_PER_SECOND + time.getNano() / 1000,
                manifest.view().toString().getBytes(UTF_8),
                manifest.repair().map(repair -> repair.cause().getBytes(UTF_8)).orElse(null),
                manifest.repair().map(Repair::firstVersion).orElse(null)));
        ((BigIntVector) vectors.get(REVISION)).setSafe(index, manifest.revision());
        return set(vectors.get(COMMIT), index, COMMIT_COLUMNS, row);
    }

    private static long set(FieldVector vector, int index, ArrowColumns members, byte @Nullable [] row) {
        StructVector struct = (StructVector) vector;
        if (row == null) {
            struct.setNull(index);
            return 0;
        }
        struct.setIndexDefined(index);
        members.set(struct.getChildrenFromFields(), index, row);
        return row.length;
    }
}
