package dev.lockstep.format.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Maps columns to Arrow fields, and rows into their vectors. A numeric that no Decimal128 is sure to hold is text. */
public record ArrowColumns(List<Column> columns) {
    public List<Field> fields() {
        return columns.stream()
                .map(column -> field(column.name(), column.type()))
                .toList();
    }

    /** Whether the same vectors hold the rows of both. */
    public boolean hasTypesOf(ArrowColumns other) {
        return arrowTypes().equals(other.arrowTypes());
    }

    private List<List<ArrowType>> arrowTypes() {
        return columns.stream()
                .map(column -> List.of(
                        arrowType(column.type()), arrowType(column.type().scalar())))
                .toList();
    }

    private static Field field(String name, Type type) {
        return new Field(
                name,
                new FieldType(true, arrowType(type), null, Map.of("lockstep.type", type.name())),
                type.kind() == Kind.ARRAY ? List.of(field("item", type.element())) : List.of());
    }

    private static ArrowType arrowType(Type type) {
        return switch (type.kind()) {
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case SMALLINT -> new ArrowType.Int(Short.SIZE, true);
            case INTEGER -> new ArrowType.Int(Integer.SIZE, true);
            case BIGINT -> new ArrowType.Int(Long.SIZE, true);
            case NUMERIC ->
                type.isDecimal128()
                        ? new ArrowType.Decimal(type.precision(), type.scale(), 128)
                        : ArrowType.Utf8.INSTANCE;
            case REAL -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
            case TIMESTAMPTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
            case TEXT, CHAR, UUID, TIME, INTERVAL, JSON, JSONB, ENUM, OTHER -> ArrowType.Utf8.INSTANCE;
            case ARRAY -> ArrowType.List.INSTANCE;
            case BYTEA -> ArrowType.Binary.INSTANCE;
        };
    }

    /** Writes a row at an index of vectors that are null there so far. */
    public void set(List<FieldVector> vectors, int index, byte[] row) {
        List<@Nullable Object> values = RowReader.valuesOf(row);
        for (int i = 0; i < columns.size(); i++) {
            Object value = values.get(i);
            if (value != null) {
                set(vectors.get(i), index, columns.get(i), value);
            }
        }
    }

    private static void set(FieldVector vector, int index, Column column, Object value) {
        switch (column.type().kind()) {
            case BOOLEAN -> ((BitVector) vector).setSafe(index, ((Long) value).intValue());
            case SMALLINT -> ((SmallIntVector) vector).setSafe(index, ((Long) value).intValue());
            case INTEGER -> ((IntVector) vector).setSafe(index, ((Long) value).intValue());
            case BIGINT -> ((BigIntVector) vector).setSafe(index, (Long) value);
            case REAL -> ((Float4Vector) vector).setSafe(index, ((Double) value).floatValue());
            case DOUBLE -> ((Float8Vector) vector).setSafe(index, (Double) value);
            case DATE ->
                ((DateDayVector) vector).setSafe(index, (int)
                        Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, (Long) value)));
            case TIMESTAMP, TIMESTAMPTZ -> ((TimeStampVector) vector).setSafe(index, (Long) value);
            case BYTEA -> ((VarBinaryVector) vector).setSafe(index, (byte[]) value);
            case ARRAY -> setList((ListVector) vector, index, column, ArrayValues.elements((byte[]) value));
            case NUMERIC, TEXT, CHAR, UUID, TIME, INTERVAL, JSON, JSONB, ENUM, OTHER -> {
                if (vector instanceof DecimalVector decimals) {
                    decimals.setSafe(index, finite(column, value));
                } else {
                    ((VarCharVector) vector)
                            .setSafe(
                                    index, TextForm.format(column.type(), value).getBytes(UTF_8));
                }
            }
        }
    }

    private static void setList(ListVector lists, int index, Column column, List<@Nullable Object> elements) {
        Column item = new Column(column.name(), column.type().element(), true);
        int at = lists.startNewValue(index);
        for (Object element : elements) {
            if (element == null) {
                lists.getDataVector().setNull(at++);
            } else {
                set(lists.getDataVector(), at++, item, element);
            }
        }
        lists.endValue(index, elements.size());
    }

    private static BigDecimal finite(Column column, Object value) {
        if (value instanceof BigDecimal exact) {
            return exact;
        }
        throw ErrorCode.VALUE_OUT_OF_RANGE
                .error("an Arrow decimal cannot hold NaN; use --format json, or cast the column to plain numeric")
                .with(Fact.COLUMN, column.name());
    }
}
