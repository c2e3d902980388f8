package dev.lockstep.format.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A growing buffer of bytes and variable-length integers, read back by {@link ByteSource}. */
public final class ByteSink {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int MAX_VARINT_BYTES = 10;

    private byte[] bytes;
    private int size;

    public ByteSink() {
        this(64);
    }

    public ByteSink(int capacity) {
        bytes = new byte[capacity];
    }

    public ByteSink putByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    public ByteSink putLong(long value) {
        reserve(Long.BYTES);
        LONG.set(bytes, size, value);
        size += Long.BYTES;
        return this;
    }

    public ByteSink putInt(int value) {
        reserve(Integer.BYTES);
        size += Integer.BYTES;
        setInt(size - Integer.BYTES, value);
        return this;
    }

    public void setInt(int offset, int value) {
        INT.set(bytes, offset, value);
    }

    /** Seven bits a byte, lowest first. */
    public ByteSink putUnsigned(long value) {
        reserve(MAX_VARINT_BYTES);
        size = putUnsigned(bytes, size, value);
        return this;
    }

    /** Writes into an array that has the room, and gives the offset after. */
    public static int putUnsigned(byte[] into, int offset, long value) {
        int at = offset;
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            into[at++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        into[at] = (byte) rest;
        return at + 1;
    }

    /** An unsigned number and then some bytes, without the cost of a sink. */
    public static byte[] prefixed(long number, byte[] rest) {
        byte[] both = new byte[unsignedBytes(number) + rest.length];
        System.arraycopy(rest, 0, both, putUnsigned(both, 0, number), rest.length);
        return both;
    }

    public static int unsignedBytes(long value) {
        return (Long.SIZE - Long.numberOfLeadingZeros(value | 1) + 6) / 7;
    }

    /** Zigzag, so that small negative numbers are short too. */
    public ByteSink putSigned(long value) {
        return putUnsigned(zigzag(value));
    }

    /** A byte and an unsigned number, as most cells start. */
    ByteSink putTagged(int tag, long unsigned) {
        reserve(1 + MAX_VARINT_BYTES);
        bytes[size] = (byte) tag;
        size = putUnsigned(bytes, size + 1, unsigned);
        return this;
    }

    static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }

    public ByteSink putRaw(byte[] source) {
        return putRaw(source, 0, source.length);
    }

    public ByteSink putRaw(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
        return this;
    }

    /** The length, then the bytes. */
    public ByteSink putBytes(byte[] source) {
        return putUnsigned(source.length).putRaw(source);
    }

    public ByteSink putString(String text) {
        return putBytes(text.getBytes(UTF_8));
    }

    public ByteSink putOptionalString(@Nullable String text) {
        return text == null ? putByte(0) : putByte(1).putString(text);
    }

    public ByteSink putUuid(UUID id) {
        return putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
    }

    /** The count, then each element as {@code writer} puts it. */
    public <T> ByteSink putList(Collection<T> elements, Consumer<T> writer) {
        putUnsigned(elements.size());
        elements.forEach(writer);
        return this;
    }

    public int size() {
        return size;
    }

    /** The backing array, which the next write may replace. */
    public byte[] array() {
        return bytes;
    }

    public void truncate(int newSize) {
        size = newSize;
    }

    /** Gives a copy of the contents and starts again from empty. */
    public byte[] take() {
        byte[] contents = Arrays.copyOf(bytes, size);
        size = 0;
        return contents;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            grow(more);
        }
    }

    private void grow(int more) {
        int needed = Math.addExact(size, more);
        LargeBuffers.request(needed);
        bytes = Arrays.copyOf(bytes, Math.max(needed, bytes.length * 2));
    }
}
