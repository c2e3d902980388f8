package dev.lockstep.debezium.json.internal.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.JsonFields;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One node of the Kafka Connect schema that an event may carry beside its payload. */
public final class EmbeddedSchema {
    private final List<EmbeddedSchema> children = new ArrayList<>();
    private String field = "";
    private String type = "";
    private String logicalName = "";
    private String scale = "";
    private String precision = "";
    private boolean isOptional = true;
    private @Nullable String defaultJson;
    private @Nullable EmbeddedSchema items;

    /** The encoding of each column, by its name. */
    static Map<String, FieldEncoding> encodingsIn(ByteSpan schema) {
        Map<String, FieldEncoding> encodings = new HashMap<>();
        fieldsIn(schema).forEach((name, column) -> encodings.put(name, column.encoding()));
        return encodings;
    }

    /** The columns that a CREATE TABLE for these events would have. */
    public static List<Column> columnsIn(ByteSpan schema) {
        return fieldsIn(schema).values().stream()
                .map(column -> new Column(column.field, column.sqlType(), column.isOptional))
                .toList();
    }

    /** The JSON text of the default of each optional column that has one. */
    static Map<String, String> defaultsIn(ByteSpan schema) {
        Map<String, String> defaults = new HashMap<>();
        fieldsIn(schema).forEach((name, column) -> {
            if (column.isOptional && column.defaultJson != null) {
                defaults.put(name, column.defaultJson);
            }
        });
        return defaults;
    }

    private static Map<String, EmbeddedSchema> fieldsIn(ByteSpan schema) {
        EmbeddedSchema envelope = new EmbeddedSchema();
        try (JsonParser json = schema.parser()) {
            json.nextToken();
            envelope.read(json, schema);
        } catch (IOException e) {
            throw ErrorCode.EVENT_MALFORMED.error("the schema cannot be read: " + e.getMessage(), e);
        }
        Map<String, EmbeddedSchema> fields = new LinkedHashMap<>();
        for (EmbeddedSchema image : envelope.children) {
            if (image.field.equalsIgnoreCase("before") || image.field.equalsIgnoreCase("after")) {
                image.children.forEach(column -> fields.put(column.field, column));
            }
        }
        return fields;
    }

    private void read(JsonParser json, ByteSpan schema) throws IOException {
        require(json.isExpectedStartObjectToken());
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (json.nextToken() == JsonToken.VALUE_NULL) {
                continue;
            }
            switch (name.toLowerCase(Locale.ROOT)) {
                case "field" -> field = json.getText();
                case "type" -> type = json.getText();
                case "name" -> logicalName = json.getText();
                case "optional" -> isOptional = json.currentToken() != JsonToken.VALUE_FALSE;
                case "default" -> defaultJson = textOf(json, schema);
                case "parameters" -> readParameters(json);
                case "fields" -> readChildren(json, schema);
                case "items" -> {
                    items = new EmbeddedSchema();
                    items.read(json, schema);
                }
                default -> {}
            }
            json.skipChildren();
        }
    }

    private void readParameters(JsonParser json) throws IOException {
        require(json.isExpectedStartObjectToken());
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            json.nextToken();
            if (name.equalsIgnoreCase("scale")) {
                scale = json.getText();
            } else if (name.equalsIgnoreCase("connect.decimal.precision")) {
                precision = json.getText();
            }
            json.skipChildren();
        }
    }

    private static String textOf(JsonParser json, ByteSpan schema) throws IOException {
        int from = (int) json.currentTokenLocation().getByteOffset();
        json.skipChildren().finishToken();
        return schema.part(from, (int) json.currentLocation().getByteOffset())
                .toString()
                .strip();
    }

    private void readChildren(JsonParser json, ByteSpan schema) throws IOException {
        require(json.isExpectedStartArrayToken());
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (children.size() == JsonFields.MAX_FIELDS) {
                throw JsonFields.tooManyFields();
            }
            EmbeddedSchema child = new EmbeddedSchema();
            child.read(json, schema);
            children.add(child);
        }
    }

    private FieldEncoding encoding() {
        boolean hasScale = scale.matches("-?\\d{1,5}");
        FieldEncoding encoding = FieldEncoding.of(
                type, logicalName, hasScale ? Integer.parseInt(scale) : 0, items == null ? null : items.encoding());
        if (encoding.form() == FieldEncoding.Form.DECIMAL && !hasScale) {
            throw ErrorCode.EVENT_MALFORMED
                    .error("the schema gives a decimal no scale")
                    .with(Fact.COLUMN, field);
        }
        return encoding;
    }

    private Type sqlType() {
        FieldEncoding encoding = encoding();
        if (encoding.form() == FieldEncoding.Form.DECIMAL
                && precision.matches("[1-9]\\d{0,2}")
                && Math.abs(encoding.scale()) <= 1000) {
            return Type.numeric(Integer.parseInt(precision), encoding.scale());
        }
        Kind kind = switch (logicalName.substring(logicalName.lastIndexOf('.') + 1)) {
            case "Decimal", "VariableScaleDecimal" -> Kind.NUMERIC;
            case "Date", "IsoDate", "StructuredDate" -> Kind.DATE;
            case "Time", "MicroTime", "NanoTime", "IsoTime", "StructuredTime" -> Kind.TIME;
            case "Timestamp", "MicroTimestamp", "NanoTimestamp", "IsoTimestamp", "StructuredTimestamp" ->
                Kind.TIMESTAMP;
            case "ZonedTimestamp", "StructuredZonedTimestamp" -> Kind.TIMESTAMPTZ;
            case "Interval", "MicroDuration", "NanoDuration", "StructuredDuration" -> Kind.INTERVAL;
            case "Uuid" -> Kind.UUID;
            case "Json" -> Kind.JSONB;
            case "", "Enum", "EnumSet", "Year", "Bits", "Xml", "Ltree" -> plainKind();
            default -> Kind.OTHER;
        };
        if (kind == Kind.OTHER) {
            return items == null || !logicalName.isEmpty()
                    ? Type.other(encoding.name())
                    : Type.arrayOf(items.sqlType());
        }
        return Type.of(kind);
    }

    private Kind plainKind() {
        return switch (type) {
            case "boolean" -> Kind.BOOLEAN;
            case "int8", "int16" -> Kind.SMALLINT;
            case "int32" -> Kind.INTEGER;
            case "int64" -> Kind.BIGINT;
            case "float", "float32" -> Kind.REAL;
            case "double", "float64" -> Kind.DOUBLE;
            case "string" -> Kind.TEXT;
            case "bytes" -> Kind.BYTEA;
            default -> Kind.OTHER;
        };
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw ErrorCode.EVENT_MALFORMED.error("the schema is not one that Kafka Connect writes");
        }
    }
}
