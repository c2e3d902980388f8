package dev.lockstep.debezium.json.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Where a value lies in its line. An event names its table only after its rows, so values are noted when the scanner
 * passes them and decoded once their types are known. Instances are reused from line to line.
 */
final class JsonValue {
    private static final int SHOWN_CHARACTERS = 80;
    private static final Literal BLANK_BASE64 = new Literal("\"AA==\"");
    private static final Literal EPOCH = new Literal("\"1970-01-01");

    static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonToken token = JsonToken.VALUE_NULL;
    private byte[] line = {};
    private int start;
    private int end;
    private boolean plain;

    private @Nullable JsonObject members;

    /** Notes the value at hand, and passes over it. */
    void read(JsonScanner json) {
        line = json.buffer();
        start = json.position();
        token = json.skipValue();
        end = json.position();
        plain = json.wasPlain();
    }

    /** Sets a scanner at the start of this value. */
    void rewind(JsonScanner json) {
        json.start(line, start, end);
    }

    JsonToken token() {
        return token;
    }

    boolean isString() {
        return token == JsonToken.VALUE_STRING;
    }

    /** Whether this is a string whose first character is written so. */
    boolean startsWith(char first) {
        return isString() && line[start + 1] == first;
    }

    /** Whether this is null, or what Debezium invents for a column that cannot be null: false, zero, empty or 1970. */
    boolean isBlank() {
        if (isString()) {
            return end - start == 2 || BLANK_BASE64.isAt(line, start) || EPOCH.isAt(line, start);
        }
        return token == JsonToken.VALUE_NULL
                || token == JsonToken.VALUE_FALSE
                || (line[start] == '0' && line[end - 1] == '0' && end - start <= "0.0".length());
    }

    /** Reads the fields of an object. They are valid until the next call. */
    JsonObject members() {
        if (members == null) {
            members = new JsonObject();
        }
        JsonScanner json = new JsonScanner();
        rewind(json);
        members.read(json);
        return members;
    }

    /** The JSON text, with a string's quotes and escapes. */
    Span raw() {
        return new Span(line, start, end);
    }

    /** What a string says, in UTF-8. */
    Span string() {
        return plain ? new Span(line, start + 1, end - 1) : unusualString();
    }

    private Span unusualString() {
        Span content = new Span(line, start + 1, end - 1);
        try {
            // Jackson lets overlong forms and lone surrogates through. These two coders refuse them.
            if (UTF_8.newDecoder().decode(content.buffer()).toString().indexOf('\\') < 0) {
                return content;
            }
            try (JsonParser json = raw().parser()) {
                json.nextToken();
                ByteBuffer text = UTF_8.newEncoder()
                        .encode(CharBuffer.wrap(json.getTextCharacters(), json.getTextOffset(), json.getTextLength()));
                return new Span(text.array(), text.arrayOffset(), text.arrayOffset() + text.limit());
            }
        } catch (IOException e) {
            throw ErrorCode.VALUE_INVALID.error(this + " is not valid Unicode", e);
        }
    }

    LockstepException isNo(Type type) {
        return ErrorCode.VALUE_INVALID.error(this + " is not a value of type " + type);
    }

    /** The JSON text, cut to fit a message. */
    @Override
    public String toString() {
        String text = new Span(line, start, Math.min(end, start + 4 * SHOWN_CHARACTERS + 1)).toString();
        return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
    }
}
