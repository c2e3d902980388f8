package dev.lockstep.debezium.json.internal.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import dev.lockstep.format.internal.row.RowWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A run of bytes that is not copied out of its buffer. */
public final class ByteSpan {
    private final byte[] bytes;
    private final int offset;
    private final int length;

    public ByteSpan(byte[] bytes, int from, int to) {
        this.bytes = bytes;
        this.offset = from;
        this.length = to - from;
    }

    public static ByteSpan of(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return new ByteSpan(bytes, 0, bytes.length);
    }

    /** The buffer, in which the bytes lie from {@link #start} to {@link #end}. */
    public byte[] array() {
        return bytes;
    }

    public int start() {
        return offset;
    }

    public int end() {
        return offset + length;
    }

    public int length() {
        return length;
    }

    /** The byte at an index. It is 0 past the end, so that callers need no bounds check. */
    public byte at(int index) {
        return index < length ? bytes[offset + index] : 0;
    }

    public boolean isDigitAt(int index) {
        byte character = at(index);
        return character >= '0' && character <= '9';
    }

    public boolean contains(char character) {
        for (int at = offset; at < offset + length; at++) {
            if (bytes[at] == character) {
                return true;
            }
        }
        return false;
    }

    public boolean holdsSameAs(ByteSpan other) {
        return length == other.length
                && Arrays.equals(bytes, offset, offset + length, other.bytes, other.offset, other.offset + length);
    }

    public ByteSpan part(int from, int to) {
        return new ByteSpan(bytes, offset + from, offset + to);
    }

    /** The bytes that padded base64 stands for, or null if this is anything else. */
    public byte @Nullable [] decodeWith(Base64.Decoder base64) {
        try {
            return length % 4 == 0 ? base64.decode(toArray()) : null;
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }

    public void writeTo(RowWriter row) {
        row.putBytes(bytes, offset, length);
    }

    public JsonParser parser() throws IOException {
        return JsonValue.JSON.createParser(bytes, offset, length);
    }

    ByteBuffer buffer() {
        return ByteBuffer.wrap(bytes, offset, length);
    }

    public byte[] toArray() {
        return Arrays.copyOfRange(bytes, offset, offset + length);
    }

    /** The same bytes, safe from the next use of the buffer. */
    public ByteSpan copy() {
        return new ByteSpan(toArray(), 0, length);
    }

    @Override
    public String toString() {
        return new String(bytes, offset, length, UTF_8);
    }
}
