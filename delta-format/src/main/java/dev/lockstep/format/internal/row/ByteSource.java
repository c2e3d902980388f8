package dev.lockstep.format.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ByteSink} wrote. It trusts its bytes: files are checksummed before they get here. */
public final class ByteSource {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] bytes;
    private int position;
    private int limit;

    public ByteSource() {
        this(new byte[0]);
    }

    public ByteSource(byte[] bytes) {
        this.bytes = bytes;
        this.limit = bytes.length;
    }

    public ByteSource wrap(byte[] array, int from, int to) {
        bytes = array;
        position = from;
        limit = to;
        return this;
    }

    public boolean hasRemaining() {
        return position < limit;
    }

    public int position() {
        return position;
    }

    public void skip(int count) {
        position += count;
    }

    public int getByte() {
        return bytes[position++] & 0xFF;
    }

    public long getLong() {
        position += Long.BYTES;
        return (long) LONG.get(bytes, position - Long.BYTES);
    }

    public long getUnsigned() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    /** An unsigned number that is known to fit an int. */
    public int getCount() {
        return (int) getUnsigned();
    }

    public long getSigned() {
        long zigzag = getUnsigned();
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    public byte[] getBytes() {
        int length = getCount();
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    public byte[] getRemaining() {
        int from = position;
        position = limit;
        return Arrays.copyOfRange(bytes, from, limit);
    }

    public String getString() {
        return new String(getBytes(), UTF_8);
    }

    public @Nullable String getOptionalString() {
        return getByte() == 0 ? null : getString();
    }

    public UUID getUuid() {
        return new UUID(getLong(), getLong());
    }

    /** A list of pairs, in its order. */
    public <K, V> Map<K, V> getMap(Supplier<K> keys, Supplier<V> values) {
        Map<K, V> map = new LinkedHashMap<>();
        for (int pairs = getCount(); pairs > 0; pairs--) {
            map.put(keys.get(), values.get());
        }
        return map;
    }

    /** A list of at most one. */
    public <T> Optional<T> getOptional(Supplier<T> reader) {
        return getList(reader).stream().findAny();
    }

    public <T> List<T> getList(Supplier<T> reader) {
        List<T> elements = new ArrayList<>();
        for (int left = getCount(); left > 0; left--) {
            elements.add(reader.get());
        }
        return List.copyOf(elements);
    }
}
