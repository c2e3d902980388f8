package dev.lockstep.transaction.internal.kv;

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
final class BlockMap implements AutoCloseable {
    private static final int CHUNK_BYTES = 4 << 10;

    /** Filled in ascending order of labels. */
    static final class Writer {
        private final SortedTableMap.Sink<byte[], byte[]> sink;

        Writer(StoreFile file) {
            sink = SortedTableMap.create(new PagedVolume(file), Serializer.BYTE_ARRAY, Serializer.BYTE_ARRAY)
                    .pageSize(PagedVolume.PAGE_BYTES)
                    .nodeSize(1)
                    .createFromSink();
        }

        /** The last chunk is never full, which is how a reader knows it. */
        void put(byte[] label, byte[] bytes) {
            if (bytes.length < CHUNK_BYTES) {
                sink.put(key(label, 0), bytes);
                return;
            }
            for (int chunk = 0; chunk <= bytes.length / CHUNK_BYTES; chunk++) {
                int from = chunk * CHUNK_BYTES;
                sink.put(
                        key(label, chunk), Arrays.copyOfRange(bytes, from, Math.min(from + CHUNK_BYTES, bytes.length)));
            }
        }

        void finish() {
            sink.create();
        }
    }

    private final StoreFile file;
    private final SortedTableMap<byte[], byte[]> chunks;

    BlockMap(StoreFile file) {
        this.file = file;
        this.chunks = SortedTableMap.open(new PagedVolume(file), Serializer.BYTE_ARRAY, Serializer.BYTE_ARRAY);
    }

    void check(long fileBytes) {
        if (file.size() != fileBytes) {
            throw Disk.damaged(file.path(), "it has " + file.size() + " bytes in place of " + fileBytes);
        }
        PagedVolume pages = new PagedVolume(file);
        for (long offset = 0; offset < pages.length(); offset += PagedVolume.PAGE_BYTES) {
            pages.getByte(offset);
        }
    }

    /** The string with the greatest label below a bound, as an entry of label and bytes. */
    @Nullable
    Entry below(byte[] bound) {
        return whole(chunks.lowerEntry(bound));
    }

    /** The string that follows the one with this label. */
    @Nullable
    Entry above(byte[] label) {
        return whole(chunks.higherEntry(key(label, Integer.MAX_VALUE)));
    }

    private @Nullable Entry whole(Map.@Nullable Entry<byte[], byte[]> someChunk) {
        if (someChunk == null) {
            return null;
        }
        int labelLength = someChunk.getKey().length - Integer.BYTES;
        byte[] label = Arrays.copyOf(someChunk.getKey(), labelLength);
        if (ByteBuffer.wrap(someChunk.getKey()).getInt(labelLength) == 0 && someChunk.getValue().length < CHUNK_BYTES) {
            return new Entry(label, someChunk.getValue());
        }
        ByteSink bytes = new ByteSink();
        for (int chunk = 0; bytes.size() == chunk * CHUNK_BYTES; chunk++) {
            bytes.putRaw(requireNonNull(chunks.get(key(label, chunk))));
        }
        return new Entry(label, bytes.take());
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
