package dev.lockstep.format.internal.output;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * Some changes of one revision as an Arrow IPC stream of their own, from which the same rows come back. Every numeric is
 * therefore text: an Arrow decimal has no NaN.
 */
public final class ArrowChanges {
    private static final int REVISION = 0;
    private static final int BEFORE = 1;
    private static final int AFTER = 2;
    private static final int COPIES = 3;

    private final ArrowColumns columns;

    public ArrowChanges(Schema schema) {
        columns = new ArrowColumns(schema.columns().stream()
                .map(column -> column.type().scalar().kind() == Kind.NUMERIC
                        ? new Column(column.name(), column.type().plain(), column.nullable())
                        : column)
                .toList());
    }

    public byte[] encode(long revision, List<Change> changes) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        List<Field> fields = List.of(number("revision"), struct("before"), struct("after"), number("copies"));
        try (ArrowStream stream = new ArrowStream(fields, out)) {
            List<FieldVector> vectors = stream.vectors();
            for (Change change : changes) {
                ((BigIntVector) vectors.get(REVISION)).setSafe(stream.row(), revision);
                set((StructVector) vectors.get(BEFORE), stream.row(), change.before());
                set((StructVector) vectors.get(AFTER), stream.row(), change.after());
                ((BigIntVector) vectors.get(COPIES)).setSafe(stream.row(), change.copies());
                stream.endRow(change.bytes());
            }
            stream.finish();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private static Field number(String name) {
        return Field.notNullable(name, new ArrowType.Int(Long.SIZE, true));
    }

    private Field struct(String name) {
        return new Field(name, FieldType.nullable(ArrowType.Struct.INSTANCE), columns.fields());
    }

    private void set(StructVector struct, int index, byte @Nullable [] row) {
        if (row == null) {
            struct.setNull(index);
        } else {
            struct.setIndexDefined(index);
            columns.set(struct.getChildrenFromFields(), index, row);
        }
    }

    public List<Change> decode(byte[] stream) {
        List<Change> changes = new ArrayList<>();
        try (BufferAllocator allocator = new RootAllocator();
                ArrowStreamReader reader = new ArrowStreamReader(new ByteArrayInputStream(stream), allocator)) {
            while (reader.loadNextBatch()) {
                VectorSchemaRoot batch = reader.getVectorSchemaRoot();
                for (int index = 0; index < batch.getRowCount(); index++) {
                    changes.add(new Change(
                            rowAt((StructVector) batch.getVector(BEFORE), index),
                            rowAt((StructVector) batch.getVector(AFTER), index),
                            ((BigIntVector) batch.getVector(COPIES)).get(index)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return changes;
    }

    private byte @Nullable [] rowAt(StructVector struct, int index) {
        if (struct.isNull(index)) {
            return null;
        }
        RowWriter row = new RowWriter();
        List<FieldVector> vectors = struct.getChildrenFromFields();
        for (int column = 0; column < vectors.size(); column++) {
            FieldVector vector = vectors.get(column);
            Type type = columns.columns().get(column).type();
            row.putValue(vector.isNull(index) ? null : valueAt(vector, index, type));
        }
        return row.finish();
    }

    private static Object valueAt(FieldVector vector, int index, Type type) {
        return switch (type.kind()) {
            case BOOLEAN -> (Boolean) vector.getObject(index) ? 1L : 0L;
            case SMALLINT, INTEGER, BIGINT -> ((Number) vector.getObject(index)).longValue();
            case REAL, DOUBLE -> ((Number) vector.getObject(index)).doubleValue();
            case DATE -> widenDay(((DateDayVector) vector).get(index));
            case TIMESTAMP, TIMESTAMPTZ -> ((TimeStampVector) vector).get(index);
            case BYTEA -> vector.getObject(index);
            case ARRAY -> arrayAt((ListVector) vector, index, type.element());
            case NUMERIC, TEXT, CHAR, UUID, TIME, INTERVAL, JSON, JSONB, ENUM, OTHER ->
                TextForm.parse(type.plain(), vector.getObject(index).toString());
        };
    }

    private static byte[] arrayAt(ListVector lists, int index, Type element) {
        FieldVector elements = lists.getDataVector();
        List<@Nullable Object> values = new ArrayList<>();
        for (int at = lists.getElementStartIndex(index); at < lists.getElementEndIndex(index); at++) {
            values.add(elements.isNull(at) ? null : valueAt(elements, at, element));
        }
        return ArrayValues.of(element, values);
    }

    private static long widenDay(int day) {
        return day == Integer.MAX_VALUE
                ? Temporals.INFINITY
                : day == Integer.MIN_VALUE ? Temporals.MINUS_INFINITY : day;
    }
}
