package dev.lockstep.format.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Deltas as an Arrow IPC stream shaped like the JSON lines: a revision, and structs before, after and commit. */
public final class ArrowDeltas implements DeltaOutput {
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
            new Column("identity", Type.TEXT, false)));

    private final ArrowColumns columns;
    private final ArrowStream stream;

    public ArrowDeltas(Schema schema, OutputStream out) {
        columns = new ArrowColumns(schema.columns());
        Field revision = Field.notNullable("revision", new ArrowType.Int(Long.SIZE, true));
        stream = new ArrowStream(
                List.of(
                        revision,
                        struct("before", columns),
                        struct("after", columns),
                        struct("commit", COMMIT_COLUMNS)),
                out);
    }

    private static Field struct(String name, ArrowColumns members) {
        return new Field(name, FieldType.nullable(ArrowType.Struct.INSTANCE), members.fields());
    }

    @Override
    public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) throws IOException {
        endRow(revision, set(BEFORE, columns, before) + set(AFTER, columns, after));
    }

    @Override
    public void commit(StoredManifest manifest) throws IOException {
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
                manifest.view().toString().getBytes(UTF_8)));
        endRow(manifest.revision(), set(COMMIT, COMMIT_COLUMNS, row));
    }

    /** Gives the bytes written. */
    private long set(int field, ArrowColumns members, byte @Nullable [] row) {
        StructVector struct = (StructVector) stream.vectors().get(field);
        if (row == null) {
            struct.setNull(stream.row());
            return 0;
        }
        struct.setIndexDefined(stream.row());
        members.set(struct.getChildrenFromFields(), stream.row(), row);
        return row.length;
    }

    private void endRow(long revision, long bytes) throws IOException {
        ((BigIntVector) stream.vectors().get(REVISION)).setSafe(stream.row(), revision);
        stream.endRow(bytes);
    }

    @Override
    public void flush() throws IOException {
        stream.flush();
    }

    @Override
    public void finish() throws IOException {
        stream.finish();
    }

    @Override
    public void close() {
        stream.close();
    }
}
