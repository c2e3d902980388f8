package dev.lockstep.debezium.json.internal;

import java.util.Locale;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One node of the Kafka Connect schema that an event may carry beside its payload. */
final class EmbeddedSchema {
    private final List<EmbeddedSchema> children = new ArrayList<>();
    private String field = "";
    private String type = "";
    private String logicalName = "";
    private String scale = "";
    private @Nullable EmbeddedSchema items;

    /** The encoding of each column, by its name. */
    static Map<String, Encoding> encodingsIn(Span schema) {
        EmbeddedSchema envelope = new EmbeddedSchema();
        try (JsonParser json = schema.parser()) {
            json.nextToken();
            envelope.read(json);
        } catch (IOException e) {
            throw ErrorCode.EVENT_MALFORMED.error("the schema cannot be read: " + e.getMessage(), e);
        }
        Map<String, Encoding> encodings = new HashMap<>();
        for (EmbeddedSchema image : envelope.children) {
            if (image.field.equalsIgnoreCase("before") || image.field.equalsIgnoreCase("after")) {
                image.children.forEach(column -> encodings.put(column.field, column.encoding()));
            }
        }
        return encodings;
    }

    private void read(JsonParser json) throws IOException {
        require(json.isExpectedStartObjectToken());
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (json.nextToken() == JsonToken.VALUE_NULL) {
                continue;
            }
            switch (name.toLowerCase(Locale.ROOT)) {
                case "field" -> field = json.getText();
                case "type" -> type = json.getText();
                case "name" -> logicalName = json.getText();
                case "parameters" -> readParameters(json);
                case "fields" -> readChildren(json);
                case "items" -> {
                    items = new EmbeddedSchema();
                    items.read(json);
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
            }
            json.skipChildren();
        }
    }

    private void readChildren(JsonParser json) throws IOException {
        require(json.isExpectedStartArrayToken());
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (children.size() == JsonObject.MAX_FIELDS) {
                throw JsonObject.tooManyFields();
            }
            EmbeddedSchema child = new EmbeddedSchema();
            child.read(json);
            children.add(child);
        }
    }

    private Encoding encoding() {
        boolean hasScale = scale.matches("-?\\d{1,5}");
        Encoding encoding = Encoding.of(
                type, logicalName, hasScale ? Integer.parseInt(scale) : 0, items == null ? null : items.encoding());
        if (encoding.form() == Encoding.Form.DECIMAL && !hasScale) {
            throw ErrorCode.EVENT_MALFORMED
                    .error("the schema gives a decimal no scale")
                    .with(Fact.COLUMN, field);
        }
        return encoding;
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw ErrorCode.EVENT_MALFORMED.error("the schema is not one that Kafka Connect writes");
        }
    }
}
