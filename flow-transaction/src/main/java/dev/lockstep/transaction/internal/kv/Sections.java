package dev.lockstep.transaction.internal.kv;

import static dev.lockstep.format.internal.row.HashIndex.NOWHERE;

import dev.lockstep.format.internal.row.HashIndex;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entries of a {@link Memtable}. They are visited at random and seldom read in order, so they are hashed, and a
 * {@linkplain Keys#sectionEnd(byte[]) section} is sorted only when somebody scans it.
 *
 * <p>The entry whose key is a bare section is its anchor, and is there even if it has no value. It links to a chain of
 * the section's other entries, in no order. A scan sorts a short chain anew each time. It moves a long one to the tree for
 * good, and the anchor then links to {@link #IN_TREE}.
 */
final class Sections {
    private static final long IN_TREE = -2;
    private static final int LONGEST_CHAIN = 8;
    private static final byte[] NO_VALUE = {};

    /** Fewer entries stay in the processor's cache. */
    private static final int FEWEST_TO_PREFETCH = 1 << 11;

    private final Arena arena;
    private final KeyTree tree;
    private final HashIndex byKey;

    /** Once a scan has crossed sections, every entry is in the tree, anchors too. */
    private boolean isAllInTree;

    /** Saves a lookup, since neighbouring writes mostly share a section. */
    private long lastAnchor = NOWHERE;

    Sections(Arena arena, KeyTree tree) {
        this.arena = arena;
        this.tree = tree;
        this.byKey = new HashIndex(arena);
    }

    /** The address of the key's entry, which may be dead, or {@link HashIndex#NOWHERE}. */
    long find(byte[] key) {
        return byKey.find(key);
    }

    /** Whether a section may have entries. It is given by its bare key. */
    boolean mayHold(byte[] section) {
        return byKey.size() > 0 && (isAllInTree || find(section) != NOWHERE);
    }

    /** Prefetches the entries of some keys, and the anchors of their sections. */
    void prefetch(List<byte[]> keys) {
        if (byKey.size() < FEWEST_TO_PREFETCH) {
            return;
        }
        int[] hashes = new int[2 * keys.size()];
        int lastSection = 0;
        int count = 0;
        for (byte[] key : keys) {
            hashes[count++] = HashIndex.hash(key);
            int sectionEnd = Keys.sectionEnd(key);
            if (sectionEnd < key.length) {
                int section = HashIndex.hash(key, 0, sectionEnd);
                hashes[count] = section;
                count += section == lastSection ? 0 : 1;
                lastSection = section;
            }
        }
        byKey.prefetch(Arrays.copyOf(hashes, count));
    }

    void put(byte[] key, byte[] value) {
        int hash = HashIndex.hash(key);
        long old = byKey.find(key, key.length, hash);
        if (old != NOWHERE && arena.isLive(old) && arena.replaceValue(old, value)) {
            return;
        }
        long address = arena.add(key, key.length, value);
        if (old == NOWHERE) {
            byKey.add(hash, address);
        } else {
            byKey.move(key, hash, address);
            arena.kill(old);
        }
        int sectionEnd = Keys.sectionEnd(key);
        if (isAllInTree || sectionEnd == 0) {
            tree.put(key, address);
        } else if (sectionEnd == key.length) {
            arena.setLink(address, old == NOWHERE ? NOWHERE : arena.link(old));
            lastAnchor = NOWHERE;
        } else {
            join(anchor(key, sectionEnd), key, address);
        }
    }

    private long anchor(byte[] key, int sectionEnd) {
        if (lastAnchor != NOWHERE && arena.hasKey(lastAnchor, key, sectionEnd)) {
            return lastAnchor;
        }
        int hash = HashIndex.hash(key, 0, sectionEnd);
        long anchor = byKey.find(key, sectionEnd, hash);
        if (anchor == NOWHERE) {
            anchor = arena.add(key, sectionEnd, NO_VALUE);
            arena.kill(anchor);
            arena.setLink(anchor, NOWHERE);
            byKey.add(hash, anchor);
        }
        lastAnchor = anchor;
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
        int hash = HashIndex.hash(key);
        long address = byKey.find(key, key.length, hash);
        if (address == NOWHERE) {
            return;
        }
        arena.kill(address);
        int sectionEnd = Keys.sectionEnd(key);
        if (isAllInTree || sectionEnd == 0) {
            tree.remove(key);
        } else if (sectionEnd < key.length && arena.link(anchor(key, sectionEnd)) == IN_TREE) {
            tree.remove(key);
        } else if (sectionEnd == key.length && arena.link(address) != NOWHERE) {
            return;
        }
        lastAnchor = address == lastAnchor ? NOWHERE : lastAnchor;
        byKey.remove(key, key.length, hash);
    }

    Cursor scan(KeyRange range) {
        int sectionEnd = isAllInTree ? 0 : Keys.sectionEnd(range);
        if (sectionEnd == 0) {
            moveAllToTree();
            return tree.scan(range);
        }
        long anchor = byKey.find(range.from(), sectionEnd, HashIndex.hash(range.from(), 0, sectionEnd));
        if (anchor == NOWHERE) {
            return Cursor.EMPTY;
        }
        long[] found = new long[1 + LONGEST_CHAIN];
        int count = takeIfWithin(anchor, range, found, 0);
        int length = arena.link(anchor) == IN_TREE ? 0 : prune(anchor);
        if (length > LONGEST_CHAIN) {
            moveToTree(anchor, length);
        }
        if (arena.link(anchor) == IN_TREE) {
            return count == 0
                    ? tree.scan(range)
                    : MergedCursor.withTombstones(List.of(cursorOver(found, count, range), tree.scan(range)), range);
        }
        for (long next = arena.link(anchor); next != NOWHERE; next = arena.link(next)) {
            count = takeIfWithin(next, range, found, count);
        }
        return cursorOver(found, count, range);
    }

    /** Unlinks the dead entries of a chain, and counts the others. */
    private int prune(long anchor) {
        int live = 0;
        long previous = anchor;
        for (long next = arena.link(anchor); next != NOWHERE; next = arena.link(next)) {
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

    private void moveToTree(long anchor, int length) {
        long[] chain = new long[length];
        long next = arena.link(anchor);
        for (int i = length - 1; i >= 0; i--, next = arena.link(next)) {
            chain[i] = next;
        }
        addToTree(KeySort.sort(arena, chain));
        arena.setLink(anchor, IN_TREE);
    }

    private void moveAllToTree() {
        if (!isAllInTree) {
            addToTree(KeySort.sort(arena));
            isAllInTree = true;
        }
    }

    /** Keys that come in order find the tree's nodes in the processor's cache, and leave them full. */
    private void addToTree(long[] sorted) {
        for (long address : sorted) {
            tree.put(arena.key(address), address);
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
        lastAnchor = NOWHERE;
    }
}
