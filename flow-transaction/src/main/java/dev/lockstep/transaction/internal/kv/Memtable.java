package dev.lockstep.transaction.internal.kv;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The newest entries, in a B+tree over an {@link Arena}. A node holds each key's first eight bytes as a number, so
 * that a search seldom leaves the node. Nodes are never rebalanced, only dropped when empty: a memtable is short-lived.
 */
final class Memtable {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int FANOUT = 64;
    private static final int NODE_BYTES_PER_ENTRY = 24;

    /** A leaf's slots are entries. An inner node's slots are the least keys of its children, except for the first. */
    private static final class Node {
        final long[] heads = new long[FANOUT];
        final long[] addresses = new long[FANOUT];
        final Node[] children;
        int size;

        @Nullable
        Node previous;

        @Nullable
        Node next;

        Node(boolean leaf) {
            children = new Node[leaf ? 0 : FANOUT];
        }

        boolean isLeaf() {
            return children.length == 0;
        }

        void move(int from, Node target, int to, int count) {
            System.arraycopy(heads, from, target.heads, to, count);
            System.arraycopy(addresses, from, target.addresses, to, count);
            if (!isLeaf()) {
                System.arraycopy(children, from, target.children, to, count);
            }
        }

        void insert(int slot, long head, long address) {
            move(slot, this, slot + 1, size++ - slot);
            heads[slot] = head;
            addresses[slot] = address;
        }

        void insert(int slot, Node child) {
            insert(slot, child.heads[0], child.addresses[0]);
            children[slot] = child;
        }

        void delete(int slot) {
            move(slot + 1, this, slot, --size - slot);
        }

        /** Gives a new right sibling if the node is full. Keys that arrive in order leave it nearly full. */
        @Nullable
        Node splitIfFull(int insertedSlot) {
            if (size < FANOUT) {
                return null;
            }
            Node sibling = new Node(isLeaf());
            size = insertedSlot == FANOUT - 1 ? FANOUT - 1 : FANOUT / 2;
            sibling.size = FANOUT - size;
            move(size, sibling, 0, sibling.size);
            link(sibling, next);
            link(this, sibling);
            return sibling;
        }

        static void link(@Nullable Node left, @Nullable Node right) {
            if (left != null) {
                left.next = right;
            }
            if (right != null) {
                right.previous = left;
            }
        }
    }

    private final Arena arena = new Arena();
    private Node root = new Node(true);
    private long entries;

    /** The value, the tombstone, or null. */
    byte @Nullable [] get(byte[] key) {
        long head = head(key);
        Node leaf = leafFor(head, key);
        int slot = search(leaf, 0, head, key);
        return slot < 0 ? null : arena.value(leaf.addresses[slot]);
    }

    void put(byte[] key, byte[] value) {
        Node sibling = put(root, head(key), key, value);
        if (sibling != null) {
            Node parent = new Node(false);
            parent.insert(0, root);
            parent.insert(1, sibling);
            root = parent;
        }
    }

    private @Nullable Node put(Node node, long head, byte[] key, byte[] value) {
        if (!node.isLeaf()) {
            int slot = childSlot(node, head, key);
            Node sibling = put(node.children[slot], head, key, value);
            if (sibling == null) {
                return null;
            }
            node.insert(slot + 1, sibling);
            return node.splitIfFull(slot + 1);
        }
        int slot = search(node, 0, head, key);
        if (slot < 0) {
            node.insert(~slot, head, arena.add(key, value));
            entries++;
            return node.splitIfFull(~slot);
        }
        if (!arena.replaceValue(node.addresses[slot], value)) {
            node.addresses[slot] = arena.add(key, value);
        }
        return null;
    }

    /** Takes a key out without leaving a tombstone. */
    void erase(byte[] key) {
        erase(root, head(key), key);
        if (root.size == 0 && !root.isLeaf()) {
            root = new Node(true);
        }
    }

    private void erase(Node node, long head, byte[] key) {
        if (node.isLeaf()) {
            int slot = search(node, 0, head, key);
            if (slot >= 0) {
                node.delete(slot);
                entries--;
            }
            return;
        }
        int slot = childSlot(node, head, key);
        Node child = node.children[slot];
        erase(child, head, key);
        if (child.size == 0) {
            Node.link(child.previous, child.next);
            node.delete(slot);
        }
    }

    /** Includes tombstones. */
    Cursor scan(KeyRange range) {
        byte[] start = range.reverse() ? range.to() : range.from();
        if (start == null) {
            Node last = root;
            while (!last.isLeaf()) {
                last = last.children[last.size - 1];
            }
            return new LeafCursor(range, last, last.size - 1);
        }
        long head = head(start);
        Node leaf = leafFor(head, start);
        int slot = search(leaf, 0, head, start);
        int ceiling = slot < 0 ? ~slot : slot;
        return new LeafCursor(range, leaf, range.reverse() ? ceiling - 1 : ceiling);
    }

    private final class LeafCursor implements Cursor {
        private final KeyRange range;
        private @Nullable Node leaf;
        private int slot;

        LeafCursor(KeyRange range, Node leaf, int slot) {
            this.range = range;
            this.leaf = leaf;
            this.slot = slot;
        }

        @Override
        public @Nullable Entry next() {
            if (leaf != null && (slot < 0 || slot >= leaf.size)) {
                leaf = range.reverse() ? leaf.previous : leaf.next;
                slot = leaf != null && range.reverse() ? leaf.size - 1 : 0;
            }
            Entry entry = leaf == null ? null : arena.entryWithin(leaf.addresses[slot], range);
            if (entry != null) {
                slot += range.reverse() ? -1 : 1;
            }
            return entry;
        }
    }

    private Node leafFor(long head, byte[] key) {
        Node node = root;
        while (!node.isLeaf()) {
            node = node.children[childSlot(node, head, key)];
        }
        return node;
    }

    private int childSlot(Node node, long head, byte[] key) {
        int slot = search(node, 1, head, key);
        return slot < 0 ? ~slot - 1 : slot;
    }

    /** The key's slot, or the complement of the slot that it would take. */
    private int search(Node node, int firstSlot, long head, byte[] key) {
        int low = firstSlot;
        int high = node.size - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            long other = node.heads[middle];
            int order = other == head ? arena.compareKey(node.addresses[middle], key) : Long.compare(other, head);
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

    private static long head(byte[] key) {
        long head = 0;
        if (key.length >= Long.BYTES) {
            head = (long) LONG.get(key, 0);
        } else {
            for (int i = 0; i < key.length; i++) {
                head |= (key[i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i + 1));
            }
        }
        return head ^ Long.MIN_VALUE;
    }

    long entries() {
        return entries;
    }

    long bytes() {
        return arena.bytes() + entries * NODE_BYTES_PER_ENTRY;
    }

    void clear() {
        root = root.isLeaf() ? root : new Node(true);
        root.size = 0;
        entries = 0;
        arena.clear();
    }
}
