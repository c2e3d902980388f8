package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.KeyWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A node of a {@link KeyTree}. A leaf's slots are entries; an inner node's are the least keys of its children, of
 * which the first is never consulted.
 *
 * <p>Beside each key's address the node holds its head: the eight bytes that follow the prefix common to all its keys,
 * as a number. A search therefore seldom leaves the node, and that matters because each visit to the arena is a cache
 * miss.
 */
final class TreeNode {
    private static final int FANOUT = 64;
    private static final int STRIDE = 8;
    private static final byte[] NO_PREFIX = {};
    private static final TreeNode[] NO_CHILDREN = {};

    private final Arena arena;
    /** A head and an address for each slot, side by side. */
    private final long[] slots = new long[2 * FANOUT];

    private final TreeNode[] children;
    private final int firstKeySlot;
    private byte[] prefix = NO_PREFIX;
    private int size;
    private @Nullable TreeNode previous;
    private @Nullable TreeNode next;

    TreeNode(Arena arena, boolean leaf) {
        this.arena = arena;
        this.children = leaf ? NO_CHILDREN : new TreeNode[FANOUT];
        this.firstKeySlot = leaf ? 0 : 1;
    }

    boolean isLeaf() {
        return firstKeySlot == 0;
    }

    int size() {
        return size;
    }

    long address(int slot) {
        return slots[2 * slot + 1];
    }

    /** Points a slot at another copy of the same key. */
    void setAddress(int slot, long address) {
        slots[2 * slot + 1] = address;
    }

    TreeNode child(int slot) {
        return children[slot];
    }

    @Nullable
    TreeNode neighbour(boolean before) {
        return before ? previous : next;
    }

    /** The key's slot, or the complement of the slot that it would take. */
    int search(byte[] key) {
        for (int i = 0; i < prefix.length; i++) {
            if (i == key.length || key[i] != prefix[i]) {
                return ~(i == key.length || (key[i] & 0xFF) < (prefix[i] & 0xFF) ? firstKeySlot : size);
            }
        }
        long head = KeyWriter.head(key, prefix.length, key.length);
        int slot = firstAtOrAbove(head);
        return slot < size && head(slot) == head ? searchTies(slot, key) : ~slot;
    }

    /** Counts rather than bisects: these loads do not wait for each other, so a cold node costs about one miss. */
    private int firstAtOrAbove(long head) {
        int slot = firstKeySlot;
        for (int probe = firstKeySlot + STRIDE - 1; probe < size; probe += STRIDE) {
            slot += head(probe) < head ? STRIDE : 0;
        }
        while (slot < size && head(slot) < head) {
            slot++;
        }
        return slot;
    }

    private int searchTies(int first, byte[] key) {
        int low = first;
        int high = first;
        while (high + 1 < size && head(high + 1) == head(first)) {
            high++;
        }
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = arena.compareKey(address(middle), key);
            if (order < 0) {
                low = middle + 1;
            } else if (order > 0) {
                high = middle - 1;
            } else {
                return middle;
            }
        }
        return ~low;
    }

    private long head(int slot) {
        return slots[2 * slot];
    }

    /** The slot of the child under which a key belongs. */
    int childSlot(byte[] key) {
        int slot = search(key);
        return slot < 0 ? ~slot - 1 : slot;
    }

    void insert(int slot, long address) {
        // Only a new first or last key can shorten the common prefix, since a key between two others shares theirs.
        if (prefix.length > 0 && (slot <= firstKeySlot || slot == size)) {
            int shared = arena.sharedLength(address, prefix);
            if (shared < prefix.length) {
                setPrefix(Arrays.copyOf(prefix, shared));
            }
        }
        move(slot, this, slot + 1, size++ - slot);
        slots[2 * slot] = arena.head(address, prefix.length);
        slots[2 * slot + 1] = address;
    }

    void insert(int slot, TreeNode child) {
        insert(slot, child.address(0));
        children[slot] = child;
    }

    void delete(int slot) {
        if (!isLeaf()) {
            link(children[slot].previous, children[slot].next);
        }
        move(slot + 1, this, slot, --size - slot);
    }

    void clear() {
        size = 0;
        prefix = NO_PREFIX;
    }

    /** Gives a new right sibling if the node is full. Keys that arrive in order leave it nearly full. */
    @Nullable
    TreeNode splitIfFull(int insertedSlot) {
        if (size < FANOUT) {
            return null;
        }
        TreeNode sibling = new TreeNode(arena, isLeaf());
        size = insertedSlot == FANOUT - 1 ? FANOUT - 1 : FANOUT / 2;
        sibling.size = FANOUT - size;
        sibling.prefix = prefix;
        move(size, sibling, 0, sibling.size);
        link(sibling, next);
        link(this, sibling);
        lengthenPrefix();
        sibling.lengthenPrefix();
        return sibling;
    }

    private void lengthenPrefix() {
        if (size - firstKeySlot < 2) {
            return;
        }
        byte[] least = arena.key(address(firstKeySlot));
        int shared = arena.sharedLength(address(size - 1), least);
        if (shared > prefix.length && least.length > prefix.length + Long.BYTES) {
            setPrefix(Arrays.copyOf(least, shared));
        }
    }

    private void setPrefix(byte[] newPrefix) {
        prefix = newPrefix;
        for (int slot = firstKeySlot; slot < size; slot++) {
            slots[2 * slot] = arena.head(address(slot), prefix.length);
        }
    }

    private void move(int from, TreeNode target, int to, int count) {
        System.arraycopy(slots, 2 * from, target.slots, 2 * to, 2 * count);
        if (!isLeaf()) {
            System.arraycopy(children, from, target.children, to, count);
        }
    }

    private static void link(@Nullable TreeNode left, @Nullable TreeNode right) {
        if (left != null) {
            left.next = right;
        }
        if (right != null) {
            right.previous = left;
        }
    }
}
