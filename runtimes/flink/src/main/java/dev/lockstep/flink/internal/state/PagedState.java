package dev.lockstep.flink.internal.state;

import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.transaction.internal.kv.Cursor;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.KeyValueStore;
import dev.lockstep.transaction.internal.kv.Keys;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Operator state, with its order, in maps that have none. Flink's state cannot seek, so each partition is a B-tree of
 * pages. Most are a single page, and cost a single lookup. A page goes when it is empty, and is never merged.
 *
 * <p>Pages stay decoded until {@link #flush}, or until they are too many.
 */
public final class PagedState implements KeyValueStore {
    private static final byte[] ROOT = {0};
    private static final int PAGE_OVERHEAD_BYTES = 300;

    /** A decoded entry takes about this many times its bytes. */
    private static final long DECODED_SIZE = 4;

    private record Cached(int shard, StatePage page, boolean isStored) {}

    private final ShardedMap pages;
    private final ToIntFunction<byte[]> shardOfPartition;
    private final long budgetBytes;
    private final Map<ByteKey, Cached> cache = new HashMap<>();
    private long cachedBytes;

    public PagedState(ShardedMap pages, ToIntFunction<byte[]> shardOfPartition, long budgetBytes) {
        this.pages = pages;
        this.shardOfPartition = shardOfPartition;
        this.budgetBytes = budgetBytes;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        Tree tree = treeOf(key);
        byte[] suffix = tree.suffixOf(key);
        StatePage page = tree.page(ROOT);
        while (!page.isLeaf()) {
            page = tree.page(page.childFor(suffix).getValue());
        }
        return page.get(suffix);
    }

    @Override
    public Cursor scan(KeyRange range) {
        byte[] to = range.to();
        if (to != null && Arrays.compareUnsigned(range.from(), to) >= 0) {
            return Cursor.EMPTY;
        } else if (to == null || Keys.partitionEnd(range) == 0) {
            throw new IllegalArgumentException("only the suffixes within a partition have an order");
        }
        Tree tree = treeOf(range.from());
        return tree.scan(
                tree.page(ROOT),
                new KeyRange(tree.suffixOf(range.from()), tree.holds(to) ? tree.suffixOf(to) : null, range.reverse()));
    }

    @Override
    public void put(byte[] key, byte[] value) {
        Tree tree = treeOf(key);
        tree.put(tree.suffixOf(key), value);
        cachedBytes += DECODED_SIZE * (key.length + value.length);
    }

    @Override
    public void remove(byte[] key) {
        Tree tree = treeOf(key);
        tree.remove(tree.page(ROOT), tree.suffixOf(key));
    }

    public void flush() {
        cache.forEach((address, cached) -> {
            if (cached.page.isEmpty() && cached.isStored) {
                pages.remove(cached.shard, address.bytes());
            } else if (!cached.page.isEmpty() && cached.page.isChanged()) {
                pages.put(cached.shard, address.bytes(), cached.page.encode());
            }
        });
        cache.clear();
        cachedBytes = 0;
    }

    private Tree treeOf(byte[] key) {
        if (cachedBytes > budgetBytes) {
            flush();
        }
        return new Tree(Arrays.copyOf(key, Keys.partitionEnd(key)));
    }

    /** One partition, by the prefix of its keys. */
    private final class Tree {
        private final byte[] prefix;

        Tree(byte[] prefix) {
            this.prefix = prefix;
        }

        boolean holds(byte[] key) {
            return Arrays.equals(prefix, 0, prefix.length, key, 0, Math.min(key.length, prefix.length));
        }

        byte[] suffixOf(byte[] key) {
            return Arrays.copyOfRange(key, prefix.length, key.length);
        }

        /** Loads a page, or gives an empty one if it is not stored. */
        StatePage page(byte[] number) {
            return cache.computeIfAbsent(new ByteKey(Keys.concat(prefix, number)), this::load).page;
        }

        private Cached load(ByteKey address) {
            int shard = shardOfPartition.applyAsInt(Keys.partitionOf(prefix));
            byte[] stored = pages.get(shard, address.bytes());
            cachedBytes += PAGE_OVERHEAD_BYTES + prefix.length + (stored == null ? 0 : DECODED_SIZE * stored.length);
            return new Cached(shard, stored == null ? new StatePage() : StatePage.decode(stored), stored != null);
        }

        void put(byte[] suffix, byte[] value) {
            StatePage root = page(ROOT);
            put(root, suffix, value);
            if (root.isOverfull()) {
                byte[] number = root.nextNumber();
                root.sinkInto(page(number), number);
                split(page(number), root);
            }
        }

        private void put(StatePage page, byte[] suffix, byte[] value) {
            if (page.isLeaf()) {
                page.put(suffix, value);
                return;
            }
            StatePage child = page(page.childFor(suffix).getValue());
            put(child, suffix, value);
            if (child.isOverfull()) {
                split(child, page);
            }
        }

        private void split(StatePage child, StatePage parent) {
            byte[] number = page(ROOT).nextNumber();
            parent.put(child.splitInto(page(number)), number);
        }

        void remove(StatePage page, byte[] suffix) {
            if (page.isLeaf()) {
                page.remove(suffix);
                return;
            }
            Map.Entry<byte[], byte[]> link = page.childFor(suffix);
            StatePage child = page(link.getValue());
            remove(child, suffix);
            if (child.isEmpty()) {
                page.remove(link.getKey());
            }
        }

        Cursor scan(StatePage page, KeyRange suffixes) {
            Iterator<Map.Entry<byte[], byte[]>> entries = page.within(suffixes);
            if (page.isLeaf()) {
                return () -> {
                    Map.Entry<byte[], byte[]> entry = entries.hasNext() ? entries.next() : null;
                    return entry == null ? null : new Entry(Keys.concat(prefix, entry.getKey()), entry.getValue());
                };
            }
            return new Cursor() {
                private Cursor child = Cursor.EMPTY;

                @Override
                public @Nullable Entry next() {
                    Entry entry = child.next();
                    while (entry == null && entries.hasNext()) {
                        child = scan(page(entries.next().getValue()), suffixes);
                        entry = child.next();
                    }
                    return entry;
                }
            };
        }
    }
}
