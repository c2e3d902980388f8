package dev.lockstep.kafka.consumer.internal.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A parsed object whose scalars stay the text that was written, so that no number loses its form. */
final class JsonTree {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final Map<String, @Nullable Object> members = new LinkedHashMap<>();

    @FunctionalInterface
    interface Members {
        void writeTo(JsonGenerator json) throws IOException;
    }

    private JsonTree() {}

    static byte[] write(Members members) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            members.writeTo(json);
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static JsonTree parse(byte[] bytes) {
        try (JsonParser parser = JSON.createParser(bytes)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new IllegalArgumentException("not an object");
            }
            return objectAt(parser);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonTree objectAt(JsonParser parser) throws IOException {
        JsonTree object = new JsonTree();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            object.members.put(name, valueAt(parser));
        }
        return object;
    }

    private static @Nullable Object valueAt(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            return objectAt(parser);
        } else if (parser.hasToken(JsonToken.START_ARRAY)) {
            List<@Nullable Object> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(valueAt(parser));
            }
            return elements;
        }
        return parser.hasToken(JsonToken.VALUE_NULL) ? null : parser.getText();
    }

    Set<String> names() {
        return members.keySet();
    }

    /** Whether the member is there, and is not null. */
    boolean has(String name) {
        return members.get(name) != null;
    }

    String text(String name) {
        return member(name, String.class);
    }

    @Nullable
    String textOrNull(String name) {
        return has(name) ? text(name) : null;
    }

    long number(String name) {
        return Long.parseLong(text(name));
    }

    JsonTree object(String name) {
        return member(name, JsonTree.class);
    }

    <T> List<T> list(String name, Class<T> elementType) {
        List<?> elements = member(name, List.class);
        return elements.stream().map(elementType::cast).toList();
    }

    List<@Nullable String> textsOrNulls(String name) {
        List<?> elements = member(name, List.class);
        List<@Nullable String> texts = new ArrayList<>();
        elements.forEach(element -> texts.add((String) element));
        return texts;
    }

    private <T> T member(String name, Class<T> type) {
        Object value = members.get(name);
        if (value == null) {
            throw new IllegalArgumentException("no member " + name);
        }
        return type.cast(value);
    }
}
