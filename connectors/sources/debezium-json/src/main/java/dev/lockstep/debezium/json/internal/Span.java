package dev.lockstep.debezium.json.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import dev.lockstep.format.internal.row.RowWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A run of bytes that is not copied out of its buffer. */
final class Span {
    private final byte[] bytes;
    private final int offset;
    private final int length;

    Span(byte[] bytes, int from, int to) {
        this.bytes = bytes;
        this.offset = from;
        this.length = to - from;
    }

    static Span of(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return new Span(bytes, 0, bytes.length);
    }

    /** The buffer, in which the bytes lie from {@link #start} to {@link #end}. */
    byte[] array() {
        return bytes;
    }

    int start() {
        return offset;
    }

    int end() {
        return offset + length;
    }

    int length() {
        return length;
    }

    /** The byte at an index. It is 0 past the end, so that callers need no bounds check. */
    byte at(int index) {
        return index < length ? bytes[offset + index] : 0;
    }

    boolean isDigitAt(int index) {
        byte character = at(index);
        return character >= '0' && character <= '9';
    }

    boolean contains(char character) {
        for (int at = offset; at < offset + length; at++) {
            if (bytes[at] == character) {
                return true;
            }
        }
        return false;
    }

    boolean holdsSameAs(Span other) {
        return length == other.length
                && Arrays.equals(bytes, offset, offset + length, other.bytes, other.offset, other.offset + length);
    }

    Span part(int from, int to) {
        return new Span(bytes, offset + from, offset + to);
    }

    /** The bytes that padded base64 stands for, or null if this is anything else. */
    byte @Nullable [] decodeWith(Base64.Decoder base64) {
        try {
            return length % 4 == 0 ? base64.decode(toArray()) : null;
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }

    void writeTo(RowWriter row) {
        row.putBytes(bytes, offset, length);
    }

    JsonParser parser() throws IOException {
        return JsonValue.JSON.createParser(bytes, offset, length);
    }

    ByteBuffer buffer() {
        return ByteBuffer.wrap(bytes, offset, length);
    }

    byte[] toArray() {
        return Arrays.copyOfRange(bytes, offset, offset + length);
    }

    /** The same bytes, safe from the next use of the buffer. */
    Span copy() {
        return new Span(toArray(), 0, length);
    }

    @Override
    public String toString() {
        return new String(bytes, offset, length, UTF_8);
    }
}
