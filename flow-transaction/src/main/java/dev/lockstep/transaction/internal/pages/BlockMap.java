package dev.lockstep.transaction.internal.pages;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.StoreFile;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mapdb.Serializer;
import org.mapdb.SortedTableMap;

/**
 * Labelled byte strings of any length in a MapDB {@code SortedTableMap}. Its entries must fit a page, so a string is
 * cut into chunks, each under the label and its own number. No label may be a prefix of another.
 */
public final class BlockMap implements AutoCloseable {
    @SuppressWarnings("ArrayRecordComponent") // The arrays are never modified, and strings are not compared.
    public record Labelled(byte[] label, byte[] bytes) {}

    /** Writes a map. Labels must come in ascending order. */
    public static final class Writer {
        private final SortedTableMap.Sink<byte[], byte[]> sink;

        private final PagedVolume pages;
        private final int chunkBytes;

        public Writer(StoreFile file, PageSize size) {
            pages = new PagedVolume(file, size);
            chunkBytes = size.chunkBytes;
            sink = SortedTableMap.create(pages, Serializer.BYTE_ARRAY, Serializer.BYTE_ARRAY)
                    .pageSize(size.bytes)
                    .nodeSize(1)
                    .createFromSink();
        }

        /** Adds a string as chunks. The last chunk is never full, which tells a reader where the string ends. */
        public void put(byte[] label, byte[] bytes) {
            if (bytes.length < chunkBytes) {
                sink.put(key(label, 0), bytes);
                return;
            }
            for (int chunk = 0; chunk <= bytes.length / chunkBytes; chunk++) {
                int from = chunk * chunkBytes;
                sink.put(key(label, chunk), Arrays.copyOfRange(bytes, from, Math.min(from + chunkBytes, bytes.length)));
            }
        }

        public void finish() {
            sink.create();
            pages.sync();
        }
    }

    private final StoreFile file;
    private final PageSize size;
    private final int chunkBytes;
    private final SortedTableMap<byte[], byte[]> chunks;

    public BlockMap(StoreFile file) {
        this.file = file;
        this.size = PageSize.of(file);
        this.chunkBytes = size.chunkBytes;
        this.chunks = SortedTableMap.open(new PagedVolume(file, size), Serializer.BYTE_ARRAY, Serializer.BYTE_ARRAY);
    }

    public void check(long fileBytes) {
        if (file.size() != fileBytes) {
            throw Disk.damaged(file.path(), "it has " + file.size() + " bytes in place of " + fileBytes);
        }
        PagedVolume pages = new PagedVolume(file, size);
        for (long offset = 0, end = pages.length(); offset < end; offset += size.bytes) {
            pages.getByte(offset);
        }
    }

    /** The string with the greatest label below a bound. */
    public @Nullable Labelled below(byte[] bound) {
        return whole(chunks.lowerEntry(bound));
    }

    /** The string that follows the one with this label. */
    public @Nullable Labelled above(byte[] label) {
        return whole(chunks.higherEntry(key(label, Integer.MAX_VALUE)));
    }

    private @Nullable Labelled whole(Map.@Nullable Entry<byte[], byte[]> someChunk) {
        if (someChunk == null) {
            return null;
        }
        int labelLength = someChunk.getKey().length - Integer.BYTES;
        byte[] label = Arrays.copyOf(someChunk.getKey(), labelLength);
        if (ByteBuffer.wrap(someChunk.getKey()).getInt(labelLength) == 0 && someChunk.getValue().length < chunkBytes) {
            return new Labelled(label, someChunk.getValue());
        }
        ByteSink bytes = new ByteSink();
        for (int chunk = 0; bytes.size() == chunk * chunkBytes; chunk++) {
            bytes.putRaw(requireNonNull(chunks.get(key(label, chunk))));
        }
        return new Labelled(label, bytes.take());
    }

    private static byte[] key(byte[] label, int chunk) {
        return ByteBuffer.allocate(label.length + Integer.BYTES)
                .put(label)
                .putInt(chunk)
                .array();
    }

    @Override
    public void close() {
        file.close();
    }
}
