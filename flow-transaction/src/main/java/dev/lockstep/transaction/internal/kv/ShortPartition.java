package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** The few entries of a partition in one array, to be read in order. An entry's key is its suffix. */
public final class ShortPartition implements Iterator<Entry> {
    private static final int MAX_ENTRIES = 8;
    private static final int MAX_BYTES = 4 << 10;

    private final byte[] packed;
    private final ByteSource in;

    ShortPartition(byte[] packed) {

        this.packed = packed;
        in = new ByteSource(packed);
    }

    /** The same entries, from the first. */
    public ShortPartition again() {
        return new ShortPartition(packed);
    }

    /** The array for a partition's entries, or null if they are too many or too large. */
    static byte @Nullable [] pack(Cursor entries, int prefixLength) {
        ByteSink out = new ByteSink();
        int count = 0;
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            int suffixLength = entry.key().length - prefixLength;
            if (++count > MAX_ENTRIES || (long) out.size() + suffixLength + entry.value().length > MAX_BYTES) {
                return null;
            }
            out.putUnsigned(suffixLength)
                    .putRaw(entry.key(), prefixLength, suffixLength)
                    .putBytes(entry.value());
        }
        return out.take();
    }

    @Override
    public boolean hasNext() {
        return in.hasRemaining();
    }

    @Override
    public Entry next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return new Entry(in.getBytes(), in.getBytes());
    }
}
