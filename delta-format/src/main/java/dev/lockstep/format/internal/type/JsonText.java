package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON as the types json and jsonb do. */
final class JsonText {

    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Jsonb.MAX_DEPTH)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonText() {}

    /** A json keeps its text, and only its syntax is checked. */
    static byte[] toJson(String text) {
        return read(Kind.JSON, text);
    }

    /** A jsonb loses its white space, the order of its keys, and all but the last value of a repeated key. */
    static byte[] toJsonb(String text) {
        return read(Kind.JSONB, text);
    }

    private static byte[] read(Kind kind, String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            if (parser.nextToken() != null) {
                byte[] value = kind == Kind.JSONB ? value(parser) : text.getBytes(UTF_8);
                if (parser.skipChildren().nextToken() == null) {
                    return value;
                }
            }
            throw kind.invalidInput(text);
        } catch (StreamConstraintsException e) {
            throw Jsonb.tooDeep();
        } catch (IOException e) {
            throw kind.invalidInput(text);
        }
    }

    private static byte[] value(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_ARRAY) {
            List<byte[]> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(value(parser));
            }
            return Jsonb.array(elements);
        } else if (token == JsonToken.START_OBJECT) {
            Map<String, byte[]> members = new HashMap<>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                String key = storable(parser.getText());
                parser.nextToken();
                members.put(key, value(parser));
            }
            return Jsonb.object(members);
        } else if (token == JsonToken.VALUE_STRING) {
            return Jsonb.string(storable(parser.getText()));
        }
        return token.isNumeric()
                ? Jsonb.number(TextForm.parseDecimal(parser.getText()))
                : parser.getText().getBytes(UTF_8);
    }

    private static String storable(String text) {
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            if (point == 0 || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
                throw ErrorCode.VALUE_INVALID.error(
                        String.format("a jsonb cannot hold the Unicode escape \\u%04x", point));
            }
            at += Character.charCount(point);
        }
        return text;
    }
}
