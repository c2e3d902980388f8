package dev.lockstep.debezium.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * Takes the place of all Debezium's converters, which invent values for nulls, flatten arrays and mark an unchanged
 * value with a text that a real one could have. Each field of a record then holds an encoded cell, or null, and its
 * schema names the type that the column had at that point of the log.
 */
public final class CellConverter implements CustomConverter<SchemaBuilder, RelationalColumn> {
    private static final String OID = "oid";
    private static final String LENGTH = "length";
    private static final String SCALE = "scale";

    @Override
    public void configure(Properties settings) {}

    @Override
    public void converterFor(RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
        int length = column.length().orElse(Integer.MAX_VALUE);
        int scale = column.scale().orElse(0);
        Kind kind = ColumnTypes.ofStream(column.nativeType(), length, scale).kind();
        SchemaBuilder schema = SchemaBuilder.bytes()
                .optional()
                .parameter(OID, Integer.toString(column.nativeType()))
                .parameter(LENGTH, Integer.toString(length))
                .parameter(SCALE, Integer.toString(scale));
        CellEncoder encoder = new CellEncoder();
        registration.register(schema, parsed -> parsed == null ? null : encoder.ofParsed(kind, parsed));
    }

    /** The column behind a field of a converted row. */
    static Column columnOf(Field field) {
        Map<String, String> type = field.schema().parameters();
        return new Column(
                LabelledStream.withoutLabel(field.name()),
                ColumnTypes.ofStream(number(type, OID), number(type, LENGTH), number(type, SCALE)),
                true);
    }

    private static int number(Map<String, String> parameters, String name) {
        return Integer.parseInt(requireNonNull(parameters.get(name)));
    }
}
