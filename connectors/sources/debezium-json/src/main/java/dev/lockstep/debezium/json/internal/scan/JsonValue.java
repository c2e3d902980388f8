package dev.lockstep.debezium.json.internal.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.IsoDateTime;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where a value lies in its line. An event names its table only after its rows, so values are noted when the scanner
 * passes them and decoded once their types are known. Instances are reused from line to line.
 */
public final class JsonValue {
    public static final int NOT_PLAIN = -1;

    private static final int SHOWN_CHARACTERS = 80;
    private static final ExpectedText BLANK_BASE64 = new ExpectedText("\"AA==\"");
    private static final ExpectedText EPOCH = new ExpectedText("\"1970-01-01");

    public static final JsonFactory JSON = JsonFactory.builder()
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
    private long unscaled;
    private int scale = NOT_PLAIN;

    private @Nullable JsonFields members;

    /** Notes the value at hand, and passes over it. */
    public void read(JsonScanner json) {
        if (readPlain(json.buffer(), json.position())) {
            json.moveTo(end);
            return;
        }
        token = json.skipValue();
        end = json.position();
        plain = token == JsonToken.VALUE_STRING && json.wasPlain();
    }

    /**
     * Notes a value of the two kinds that make up nearly all input, or says that it is neither: a string of ASCII without
     * escapes, and a number of up to 18 digits without an exponent.
     */
    public boolean readPlain(byte[] buffer, int offset) {
        line = buffer;
        start = offset;
        scale = NOT_PLAIN;
        plain = buffer[offset] == '"';
        if (!plain) {
            return readPlainNumber(buffer, buffer[offset] == '-' ? offset + 1 : offset);
        }
        token = JsonToken.VALUE_STRING;
        end = JsonScanner.endOfPlainText(buffer, offset + 1) + 1;
        return buffer[end - 1] == '"';
    }

    /** Notes the plain number that a string holds, as in {@code "12.50"}, or says that it holds anything else. */
    public boolean readNumberIn(JsonValue string) {
        return string.plainLength() > 0 && readPlain(string.line, string.start + 1) && end == string.end - 1;
    }

    private boolean readPlainNumber(byte[] buffer, int first) {
        long digits = 0;
        int at = first;
        for (; (char) (buffer[at] - '0') <= 9; at++) {
            digits = digits * 10 + (buffer[at] - '0');
        }
        int whole = at - first;
        int fraction = 0;
        boolean hasPoint = buffer[at] == '.';
        if (hasPoint) {
            for (at++; (char) (buffer[at] - '0') <= 9; at++, fraction++) {
                digits = digits * 10 + (buffer[at] - '0');
            }
        }
        boolean isWellFormed = (whole == 1 || (whole > 1 && buffer[first] != '0')) && hasPoint == (fraction > 0);
        if (!isWellFormed || whole + fraction > Numerics.LONG_DIGITS || buffer[at] == 'e' || buffer[at] == 'E') {
            return false;
        }
        token = hasPoint ? JsonToken.VALUE_NUMBER_FLOAT : JsonToken.VALUE_NUMBER_INT;
        unscaled = first == start ? digits : -digits;
        scale = fraction;
        end = at;
        return true;
    }

    int end() {
        return end;
    }

    /** The digits after the point of a plain number, or else {@link #NOT_PLAIN}. */
    public int scale() {
        return scale;
    }

    /** A plain number without its point. */
    public long unscaled() {
        return unscaled;
    }

    /** The characters of a plain string, or else {@link #NOT_PLAIN}. */
    public int plainLength() {
        return plain ? end - start - 2 : NOT_PLAIN;
    }

    /** The day since 1970 that a plain string of the form {@code yyyy-mm-dd} names, or {@link IsoDateTime#NO_MATCH}. */
    public long plainDay() {
        return plainLength() == "yyyy-mm-dd".length()
                ? IsoDateTime.day(line, start + 1, end - 1)
                : IsoDateTime.NO_MATCH;
    }

    public boolean hasAt(int index, char character) {
        return line[start + 1 + index] == character;
    }

    public void writePlainText(RowWriter row) {
        row.putBytes(line, start + 1, end - start - 2);
    }

    boolean isWrittenAs(byte[] text) {
        return Arrays.equals(line, start, end, text, 0, text.length);
    }

    /** Sets a scanner at the start of this value. */
    public void rewind(JsonScanner json) {
        json.start(line, start, end);
    }

    public JsonToken token() {
        return token;
    }

    public boolean isString() {
        return token == JsonToken.VALUE_STRING;
    }

    /** Whether this is a string whose first character is written so. */
    public boolean startsWith(char first) {
        return isString() && line[start + 1] == first;
    }

    /**
     * Whether this is null, or what Debezium sends for a NOT NULL column whose value it lacks: false, zero, empty text or
     * 1970.
     */
    public boolean isBlank() {
        if (isString()) {
            return end - start == 2 || BLANK_BASE64.isAt(line, start) || EPOCH.isAt(line, start);
        }
        return token == JsonToken.VALUE_NULL
                || token == JsonToken.VALUE_FALSE
                || (line[start] == '0' && line[end - 1] == '0' && end - start <= "0.0".length());
    }

    /** Reads the fields of an object. They are valid until the next call. */
    public JsonFields members() {
        if (members == null) {
            members = new JsonFields();
        }
        JsonScanner json = new JsonScanner();
        rewind(json);
        members.read(json);
        return members;
    }

    /** The JSON text, with a string's quotes and escapes. */
    public ByteSpan raw() {
        return new ByteSpan(line, start, end);
    }

    /** What a string says, in UTF-8. */
    public ByteSpan string() {
        return plain ? new ByteSpan(line, start + 1, end - 1) : unusualString();
    }

    private ByteSpan unusualString() {
        ByteSpan content = new ByteSpan(line, start + 1, end - 1);
        try {
            // Jackson lets overlong forms and lone surrogates through. These two coders refuse them.
            if (UTF_8.newDecoder().decode(content.buffer()).toString().indexOf('\\') < 0) {
                return content;
            }
            try (JsonParser json = raw().parser()) {
                json.nextToken();
                ByteBuffer text = UTF_8.newEncoder()
                        .encode(CharBuffer.wrap(json.getTextCharacters(), json.getTextOffset(), json.getTextLength()));
                return new ByteSpan(text.array(), text.arrayOffset(), text.arrayOffset() + text.limit());
            }
        } catch (IOException e) {
            throw ErrorCode.VALUE_INVALID.error(
                    this + " is not valid Unicode; convert events in another encoding, such as Latin-1, to UTF-8", e);
        }
    }

    public LockstepException notOfType(Type type) {
        return ErrorCode.VALUE_INVALID.error(this + " is not a value of type " + type);
    }

    /** The JSON text, cut to fit a message. */
    @Override
    public String toString() {
        String text = new ByteSpan(line, start, Math.min(end, start + 4 * SHOWN_CHARACTERS + 1)).toString();
        return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
    }
}
