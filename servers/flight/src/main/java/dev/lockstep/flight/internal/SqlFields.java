package dev.lockstep.flight.internal;

import dev.lockstep.format.internal.output.ArrowColumns;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.flight.sql.FlightSqlColumnMetadata;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Arrow fields with what Flight SQL's drivers need to know of them. */
final class SqlFields {
    private SqlFields() {}

    static List<Field> of(List<Column> columns) {
        List<Field> plain = new ArrowColumns(columns).fields();
        return IntStream.range(0, columns.size())
                .mapToObj(i -> described(plain.get(i), columns.get(i)))
                .toList();
    }

    private static Field described(Field field, Column column) {
        FlightSqlColumnMetadata.Builder facts = new FlightSqlColumnMetadata.Builder()
                .typeName(column.type().name())
                .isReadOnly(true);
        if (field.getType() instanceof ArrowType.Decimal decimal) {
            facts.precision(decimal.getPrecision()).scale(decimal.getScale());
        }
        Map<String, String> metadata = new HashMap<>(field.getMetadata());
        metadata.putAll(facts.build().getMetadataMap());
        return new Field(
                field.getName(),
                new FieldType(column.nullable(), field.getType(), null, metadata),
                field.getChildren());
    }

    static List<Field> ofParameters(List<Type> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> parameter("$" + (i + 1), types.get(i)))
                .toList();
    }

    /**
     * Arrow's JDBC driver cuts a long down to a narrower integer without a word, and writes milliseconds into a timestamp of
     * any unit. It is therefore asked for the types in which neither changes a value.
     */
    private static Field parameter(String name, Type type) {
        Field usual =
                new ArrowColumns(List.of(new Column(name, type, true))).fields().get(0);
        ArrowType asked = usual.getType();
        if (asked instanceof ArrowType.Int) {
            asked = new ArrowType.Int(Long.SIZE, true);
        } else if (asked instanceof ArrowType.Timestamp timestamp) {
            asked = new ArrowType.Timestamp(TimeUnit.MILLISECOND, timestamp.getTimezone());
        } else if (asked instanceof ArrowType.List) {
            asked = ArrowType.Utf8.INSTANCE;
        }
        return new Field(name, new FieldType(true, asked, null, usual.getMetadata()), List.of());
    }
}
