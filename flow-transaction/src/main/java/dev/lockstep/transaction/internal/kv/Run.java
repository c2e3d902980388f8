package dev.lockstep.transaction.internal.kv;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.StoreFile;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.HashIndex;
import dev.lockstep.transaction.internal.pages.BlockMap;
import dev.lockstep.transaction.internal.pages.PageSize;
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
    private long reads;
    private boolean hasTriedCache;

    Run(Path path, Summary summary, BlockCache.Budget cacheBudget) {
        this.summary = summary;
        this.cacheBudget = cacheBudget;

        if (Files.notExists(path)) {
            throw Disk.damaged(path, "it is missing");
        }
        StoreFile file = StoreFile.read(path);
        try {
            FileKind.RUN.checkHeader(file);
            blocks = new BlockMap(file);
            filter = new BloomFilter(
                    requireNonNull(blocks.below(new byte[] {(byte) 0xFF})).bytes());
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

    long filterWord(long hash) {
        return filter.wordFor(hash);
    }

    boolean mayContain(long hash) {
        return filter.mayContain(hash);
    }

    /**
     * Looks up those of some keys that have no value yet.
     *
     * @param hashes the keys' hashes for the filter
     */
    void fillIn(List<byte[]> keys, long[] hashes, byte[] @Nullable [] values) {
        int[] passed = filter.select(hashes);
        if (cache != null) {
            int[] indexHashes = new int[passed.length];
            for (int i = 0; i < passed.length; i++) {
                indexHashes[i] = HashIndex.hash(keys.get(passed[i]));
            }
            cache.prefetch(indexHashes);
        }
        for (int index : passed) {
            if (values[index] == null) {
                values[index] = get(keys.get(index));
            }
        }
    }

    /** The value, the tombstone, or null. */
    byte @Nullable [] get(byte[] key) {
        byte[] cached = cache == null ? null : cache.get(key);
        if (cached != null) {
            return cached;
        }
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
        if (!hasTriedCache && ++reads >= cacheBudget.readsBeforeCache(summary.bytes() / RunBlock.MAX_BYTES)) {
            hasTriedCache = true;
            cache = BlockCache.of(allBlocks(), summary.bytes(), cacheBudget);
        }
        lastUsed = cache == null ? readBlockFor(key) : cache.floor(key, this::readBlockFor);
        return lastUsed;
    }

    private Iterator<RunBlock> allBlocks() {
        return Stream.iterate(
                        firstBlock(),
                        Objects::nonNull,
                        block -> block(blocks.above(requireNonNull(block).label())))
                .map(block -> requireNonNull(block))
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

    private static @Nullable RunBlock block(BlockMap.@Nullable Labelled stored) {
        return stored == null || Arrays.equals(stored.label(), FILTER_LABEL) ? null : new RunBlock(stored);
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
