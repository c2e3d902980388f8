package dev.lockstep.format.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** A schema as the members {@code columns} and {@code key} of a manifest or a commit line. */
public final class SchemaJson {
    private SchemaJson() {}

    /** Writes into an object that is open. */
    public static void write(JsonGenerator json, Schema schema) throws IOException {
        json.writeArrayFieldStart("columns");
        for (Column column : schema.columns()) {
            json.writeStartObject();
            json.writeStringField("name", column.name());
            json.writeBooleanField("nullable", column.nullable());
            write(json, column.type());
            json.writeEndObject();
        }
        json.writeEndArray();
        if (schema.key().isPresent()) {
            List<Integer> key = schema.key().get();
            json.writeFieldName("key");
            json.writeArray(key.stream().mapToInt(Integer::intValue).toArray(), 0, key.size());
        }
    }

    private static void write(JsonGenerator json, Type type) throws IOException {
        json.writeStringField("type", type.name());
        json.writeStringField("kind", type.kind().name().toLowerCase(Locale.ROOT));
        if (type.kind() == Kind.ARRAY) {
            json.writeObjectFieldStart("element");
            write(json, type.element());
            json.writeEndObject();
        } else if (type.kind() == Kind.ENUM) {
            json.writeFieldName("labels");
            json.writeArray(
                    type.labels().toArray(String[]::new), 0, type.labels().size());
        } else if (type.precision() != Type.UNLIMITED) {
            json.writeNumberField("precision", type.precision());
            json.writeNumberField("scale", type.scale());
        }
    }
}
