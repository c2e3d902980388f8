package dev.lockstep.transaction.internal.kv;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The partitioned entries of a {@link Memtable}. Operator state is visited at random and seldom read in order, so it is
 * hashed, and sorted only when somebody asks.
 *
 * <p>The entry whose key is a bare partition is its anchor, and is there even if it has no value. It links to a chain of
 * the partition's other entries, in no order. A scan sorts a short chain anew each time. It moves a long one to the tree for
 * good, and the anchor then links to {@link #IN_TREE}.
 */
final class Partitions {
    private static final long IN_TREE = -2;
    private static final int LONGEST_CHAIN = 8;
    private static final byte[] NO_VALUE = {};

    private final Arena arena;
    private final KeyTree tree;
    private final HashIndex byKey;

    /** Once a scan has crossed partitions, every entry is in the tree, anchors too. */
    private boolean isAllInTree;

    Partitions(Arena arena, KeyTree tree) {
        this.arena = arena;
        this.tree = tree;
        this.byKey = new HashIndex(arena);
    }

    /** The address of the key's entry, which may be dead, or {@link Arena#NOWHERE}. */
    long find(byte[] key) {
        return byKey.find(key, key.length, HashIndex.hash(key, key.length));
    }

    void put(byte[] key, byte[] value) {
        int hash = HashIndex.hash(key, key.length);
        long old = byKey.find(key, key.length, hash);
        if (old != Arena.NOWHERE && arena.isLive(old) && arena.replaceValue(old, value)) {
            return;
        }
        long address = arena.add(key, key.length, value);
        byKey.put(key, key.length, hash, address);
        int partitionEnd = Keys.partitionEnd(key);
        if (old != Arena.NOWHERE) {
            arena.kill(old);
        }
        if (isAllInTree || partitionEnd == 0) {
            tree.put(key, address);
        } else if (partitionEnd == key.length) {
            arena.setLink(address, old == Arena.NOWHERE ? Arena.NOWHERE : arena.link(old));
        } else {
            join(anchor(key, partitionEnd), key, address);
        }
    }

    private long anchor(byte[] key, int partitionEnd) {
        int hash = HashIndex.hash(key, partitionEnd);
        long anchor = byKey.find(key, partitionEnd, hash);
        if (anchor == Arena.NOWHERE) {
            anchor = arena.add(key, partitionEnd, NO_VALUE);
            arena.kill(anchor);
            arena.setLink(anchor, Arena.NOWHERE);
            byKey.put(key, partitionEnd, hash, anchor);
        }
        return anchor;
    }

    private void join(long anchor, byte[] key, long address) {
        if (arena.link(anchor) == IN_TREE) {
            tree.put(key, address);
        } else {
            arena.setLink(address, arena.link(anchor));
            arena.setLink(anchor, address);
        }
    }

    /** A dead entry stays in its chain until a scan passes it. */
    void erase(byte[] key) {
        int hash = HashIndex.hash(key, key.length);
        long address = byKey.find(key, key.length, hash);
        if (address == Arena.NOWHERE) {
            return;
        }
        arena.kill(address);
        int partitionEnd = Keys.partitionEnd(key);
        if (isAllInTree || partitionEnd == 0) {
            tree.remove(key);
        } else if (partitionEnd < key.length && arena.link(anchor(key, partitionEnd)) == IN_TREE) {
            tree.remove(key);
        } else if (partitionEnd == key.length && arena.link(address) != Arena.NOWHERE) {
            return;
        }
        byKey.remove(key, hash);
    }

    Cursor scan(KeyRange range) {
        int partitionEnd = isAllInTree ? 0 : Keys.partitionEnd(range);
        if (partitionEnd == 0) {
            moveAllToTree();
            return tree.scan(range);
        }
        long anchor = byKey.find(range.from(), partitionEnd, HashIndex.hash(range.from(), partitionEnd));
        if (anchor == Arena.NOWHERE) {
            return Cursor.EMPTY;
        }
        long[] found = new long[1 + LONGEST_CHAIN];
        int count = takeIfWithin(anchor, range, found, 0);
        if (arena.link(anchor) != IN_TREE && prune(anchor) > LONGEST_CHAIN) {
            moveToTree(anchor);
        }
        if (arena.link(anchor) == IN_TREE) {
            return count == 0
                    ? tree.scan(range)
                    : MergedCursor.withTombstones(List.of(cursorOver(found, count, range), tree.scan(range)), range);
        }
        for (long next = arena.link(anchor); next != Arena.NOWHERE; next = arena.link(next)) {
            count = takeIfWithin(next, range, found, count);
        }
        return cursorOver(found, count, range);
    }

    /** Unlinks the dead entries of a chain, and counts the others. */
    private int prune(long anchor) {
        int live = 0;
        long previous = anchor;
        for (long next = arena.link(anchor); next != Arena.NOWHERE; next = arena.link(next)) {
            if (arena.isLive(next)) {
                live++;
                previous = next;
            } else {
                arena.setLink(previous, arena.link(next));
            }
        }
        return live;
    }

    /** Inserts an address among some that are in key order, and gives their new count. */
    private int takeIfWithin(long address, KeyRange range, long[] sorted, int count) {
        byte[] to = range.to();
        if (!arena.isLive(address)
                || arena.compareKey(address, range.from()) < 0
                || (to != null && arena.compareKey(address, to) >= 0)) {
            return count;
        }
        int slot = count;
        for (; slot > 0 && arena.compareKeys(sorted[slot - 1], address) > 0; slot--) {
            sorted[slot] = sorted[slot - 1];
        }
        sorted[slot] = address;
        return count + 1;
    }

    private Cursor cursorOver(long[] sorted, int count, KeyRange range) {
        if (count == 0) {
            return Cursor.EMPTY;
        }
        return new Cursor() {
            private int taken;

            @Override
            public @Nullable Entry next() {
                return taken == count ? null : arena.entry(sorted[range.reverse() ? count - ++taken : taken++]);
            }
        };
    }

    private void moveToTree(long anchor) {
        for (long next = arena.link(anchor); next != Arena.NOWHERE; next = arena.link(next)) {
            tree.put(arena.key(next), next);
        }
        arena.setLink(anchor, IN_TREE);
    }

    private void moveAllToTree() {
        if (!isAllInTree) {
            arena.forEachLive(address -> tree.put(arena.key(address), address));
            isAllInTree = true;
        }
    }

    /** Whether the tree lacks none of the entries, so that no scan will change it. */
    boolean isSorted() {
        return isAllInTree || byKey.size() == 0;
    }

    int size() {
        return byKey.size();
    }

    void clear() {
        byKey.clear();
        isAllInTree = false;
    }
}
