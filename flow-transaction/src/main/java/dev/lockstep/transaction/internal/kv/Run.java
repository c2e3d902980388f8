package dev.lockstep.transaction.internal.kv;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.StoreFile;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An immutable file of sorted entries, with a Bloom filter over its keys and partitions. Not thread-safe. */
final class Run implements AutoCloseable {
    /** Sorts after the label of every block. */
    private static final byte[] FILTER_LABEL = {(byte) 0xFE};

    /** How many blocks a scan passes for the cost of one lookup in the file. */
    private static final int SCANNED_BLOCKS_PER_READ = 2;

    /**
     * What is known of a run without opening it.
     *
     * @param spans one for each namespace
     */
    record Summary(long number, long entries, long tombstones, long bytes, List<NamespaceSpan> spans) {
        static Summary read(ByteSource in) {
            return new Summary(
                    in.getUnsigned(),
                    in.getUnsigned(),
                    in.getUnsigned(),
                    in.getUnsigned(),
                    in.getList(() -> NamespaceSpan.unbounded(in.getUnsigned(), in.getUnsigned())));
        }

        void write(ByteSink out) {
            out.putUnsigned(number).putUnsigned(entries).putUnsigned(tombstones).putUnsigned(bytes);
            out.putList(spans, span -> out.putUnsigned(span.namespace()).putUnsigned(span.bytes()));
        }

        Summary withBoundsFrom(ByteSource in) {
            return new Summary(
                    number,
                    entries,
                    tombstones,
                    bytes,
                    spans.stream().map(span -> span.withBoundsFrom(in)).toList());
        }

        boolean overlaps(Summary other) {
            return spans.stream().anyMatch(span -> other.spans.stream().anyMatch(span::overlaps));
        }
    }

    private final Summary summary;
    private final BlockMap blocks;
    private final BloomFilter filter;
    private final BlockCache.Budget cacheBudget;
    private @Nullable RunBlock lastUsed;
    private @Nullable BlockCache cache;
    private long readsBeforeCache;

    Run(Path path, Summary summary, BlockCache.Budget cacheBudget) {
        this.summary = summary;
        this.cacheBudget = cacheBudget;
        this.readsBeforeCache = 1 + summary.bytes() / RunBlock.MAX_BYTES / SCANNED_BLOCKS_PER_READ;
        if (Files.notExists(path)) {
            throw Disk.damaged(path, "it is missing");
        }
        StoreFile file = StoreFile.read(path);
        try {
            FileKind.RUN.checkHeader(file);
            blocks = new BlockMap(file);
            filter = new BloomFilter(
                    requireNonNull(blocks.below(new byte[] {(byte) 0xFF})).value());
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** Writes at most {@code maxEntries} sorted entries, leaving out those of namespaces that are not in use. */
    static Summary write(
            StoreFile file, long number, Cursor entries, long maxEntries, PageSize pageSize, LongPredicate inUse) {
        BlockMap.Writer blocks = new BlockMap.Writer(file, pageSize);
        BloomFilter filter = new BloomFilter(maxEntries);
        NamespaceFilter kept = new NamespaceFilter(entries, inUse);
        ByteSink block = new ByteSink();
        long count = 0;
        long tombstones = 0;
        Entry entry = kept.next();
        while (entry != null) {
            byte[] label = RunBlock.label(entry.key(), count);
            for (; entry != null && RunBlock.hasRoom(label, block, entry); entry = kept.next(), count++) {
                RunBlock.append(entry, block);
                filter.add(entry.key());
                tombstones += entry.isTombstone() ? 1 : 0;
            }
            blocks.put(label, block.take());
        }
        blocks.put(FILTER_LABEL, filter.encode());
        blocks.finish();
        return new Summary(number, count, tombstones, file.size(), kept.spans());
    }

    /** Reads every page, which checks it. */
    void check() {
        blocks.check(summary.bytes());
    }

    Summary summary() {
        return summary;
    }

    boolean mayContain(long hash) {
        return filter.mayContain(hash);
    }

    /** The value, the tombstone, or null. */
    byte @Nullable [] get(byte[] key) {
        RunBlock block = blockFor(key);
        int index = block == null ? 0 : block.countBelow(key);
        return block != null && index < block.size() && block.compareKey(index, key) == 0
                ? block.entry(index).value()
                : null;
    }

    /** Includes tombstones. */
    Cursor scan(KeyRange range) {
        if (range.reverse()) {
            byte[] to = range.to();
            RunBlock block = to == null ? block(blocks.below(FILTER_LABEL)) : blockFor(to);
            return block == null
                    ? Cursor.EMPTY
                    : new BlockCursor(range, block, (to == null ? block.size() : block.countBelow(to)) - 1);
        }
        RunBlock block = blockFor(range.from());
        return block == null
                ? new BlockCursor(range, firstBlock(), 0)
                : new BlockCursor(range, block, block.countBelow(range.from()));
    }

    /** The last block that starts at or before a key. */
    private @Nullable RunBlock blockFor(byte[] key) {
        RunBlock block = lastUsed;
        if (block != null && block.compareKey(0, key) <= 0 && block.compareKey(block.size() - 1, key) >= 0) {
            return block;
        }
        // Making the cache scans the run, so it waits until lookups have cost about as much.
        if (cache == null && --readsBeforeCache == 0) {
            cache = BlockCache.of(firstKeys(), cacheBudget);
        }
        lastUsed = cache == null ? readBlockFor(key) : cache.floor(key, this::readBlockFor);
        return lastUsed;
    }

    private Iterator<byte[]> firstKeys() {
        return Stream.iterate(
                        firstBlock(),
                        Objects::nonNull,
                        block -> block(blocks.above(requireNonNull(block).label())))
                .map(block -> requireNonNull(block).entry(0).key())
                .iterator();
    }

    private @Nullable RunBlock firstBlock() {
        return block(blocks.above(new byte[] {0}));
    }

    private @Nullable RunBlock readBlockFor(byte[] key) {
        RunBlock block = block(blocks.below(RunBlock.label(key, Long.MAX_VALUE)));
        return startsAtOrBefore(block, key) ? block : amongEqualLabels(key);
    }

    /**
     * Finds a key's block among several with the same label, which happens because a label holds only the start of a
     * long key.
     */
    private @Nullable RunBlock amongEqualLabels(byte[] key) {
        long fits = 0;
        long tooFar = summary.entries();
        while (tooFar - fits > 1) {
            long middle = (fits + tooFar) >>> 1;
            if (startsAtOrBefore(block(blocks.below(RunBlock.label(key, middle))), key)) {
                fits = middle;
            } else {
                tooFar = middle;
            }
        }
        return block(blocks.below(RunBlock.label(key, fits)));
    }

    private static boolean startsAtOrBefore(@Nullable RunBlock block, byte[] key) {
        return block == null || block.compareKey(0, key) <= 0;
    }

    private static @Nullable RunBlock block(@Nullable Entry stored) {
        return stored == null || Arrays.equals(stored.key(), FILTER_LABEL) ? null : new RunBlock(stored);
    }

    private final class BlockCursor implements Cursor {
        private final KeyRange range;
        private @Nullable RunBlock block;
        private int index;

        BlockCursor(KeyRange range, @Nullable RunBlock block, int index) {
            this.range = range;
            this.block = block;
            this.index = index;
        }

        @Override
        public @Nullable Entry next() {
            if (block != null && (index < 0 || index == block.size())) {
                block = block(range.reverse() ? blocks.below(block.label()) : blocks.above(block.label()));
                index = block != null && range.reverse() ? block.size() - 1 : 0;
            }
            Entry entry = block == null ? null : block.entry(index);
            if (entry == null || range.endsBefore(entry.key(), 0, entry.key().length)) {
                block = null;
                return null;
            }
            index += range.reverse() ? -1 : 1;
            return entry;
        }
    }

    @Override
    public void close() {
        blocks.close();
        if (cache != null) {
            cache.close();
        }
    }
}
