package dev.lockstep.kafka.consumer.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The schemas that Kafka Connect's JsonConverter expects beside a key and an envelope, as JSON. */
record ConnectSchemas(String key, String envelope) {
    static final String UNIQUE_KEY = struct(null, "lockstep.Key", false, List.of(field("change", "string", false)));

    static ConnectSchemas of(Schema schema) {
        List<String> columns = schema.columns().stream()
                .map(column -> text(json -> {
                    json.writeStringField("field", column.name());
                    describe(json, column.type(), column.nullable());
                }))
                .toList();
        List<String> source = List.of(
                field("connector", "string", false),
                field("table", "string", false),
                field("identity", "string", false),
                field("ts_ms", "int64", false));
        // Debezium's transforms know an envelope by the end of its name.
        String envelope = struct(
                null,
                "lockstep.Envelope",
                false,
                List.of(
                        struct("before", "lockstep.Value", true, columns),
                        struct("after", "lockstep.Value", true, columns),
                        field("op", "string", false),
                        field("revision", "int64", false),
                        struct("transaction", "lockstep.Transaction", true, List.of(field("id", "string", false))),
                        struct("source", "lockstep.Source", false, source),
                        field("ts_ms", "int64", false)));
        List<String> key = schema.orderColumns().stream().map(columns::get).toList();
        return new ConnectSchemas(struct(null, "lockstep.Key", false, key), envelope);
    }

    private static void describe(JsonGenerator json, Type type, boolean optional) throws IOException {
        json.writeStringField("type", connectType(type.kind()));
        json.writeBooleanField("optional", optional);
        if (type.kind() == Kind.JSON || type.kind() == Kind.JSONB) {
            json.writeStringField("name", "io.debezium.data.Json");
        } else if (type.kind() == Kind.ARRAY) {
            json.writeObjectFieldStart("items");
            describe(json, type.element(), true);
            json.writeEndObject();
        }
    }

    /** A numeric is a string, since Connect's decimal has one scale for a whole column and no NaN. */
    private static String connectType(Kind kind) {
        return switch (kind) {
            case BOOLEAN -> "boolean";
            case SMALLINT -> "int16";
            case INTEGER -> "int32";
            case BIGINT -> "int64";
            case REAL -> "float";
            case DOUBLE -> "double";
            case BYTEA -> "bytes";
            case NUMERIC, TEXT, DATE, TIMESTAMP, TIMESTAMPTZ, UUID, CHAR, TIME, INTERVAL, JSON, JSONB, ENUM, OTHER ->
                "string";
            case ARRAY -> "array";
        };
    }

    private static String field(String name, String type, boolean optional) {
        return text(json -> {
            json.writeStringField("field", name);
            json.writeStringField("type", type);
            json.writeBooleanField("optional", optional);
        });
    }

    private static String struct(@Nullable String field, String name, boolean optional, List<String> fields) {
        return text(json -> {
            if (field != null) {
                json.writeStringField("field", field);
            }
            json.writeStringField("type", "struct");
            json.writeStringField("name", name);
            json.writeBooleanField("optional", optional);
            json.writeFieldName("fields");
            json.writeRawValue("[" + String.join(",", fields) + "]");
        });
    }

    private static String text(JsonTree.Members members) {
        return new String(JsonTree.write(members), UTF_8);
    }
}
