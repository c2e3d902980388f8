package dev.lockstep.transaction.internal.kv;

import org.jspecify.annotations.Nullable;

/**
 * The newest entries, in a B+tree over an {@link Arena}. Nodes are never rebalanced, only dropped when empty, since a
 * memtable is short-lived.
 *
 * <p>Operator state is visited at random, so its keys also have a hash index. Table rows mostly arrive in key order,
 * where the tree is already in the processor's cache and a hash index would only add a miss.
 */
final class Memtable {
    private static final int INDEX_BYTES_PER_ENTRY = 40;

    private final Arena arena = new Arena();
    private final HashIndex byKey = new HashIndex(arena);
    private TreeNode root = new TreeNode(arena, true);
    private long entries;

    /** The value, the tombstone, or null. */
    byte @Nullable [] get(byte[] key) {
        if (Keys.isPartitioned(key)) {
            long address = byKey.find(key, HashIndex.hash(key));
            return address == HashIndex.ABSENT ? null : arena.value(address);
        }
        TreeNode leaf = leafFor(key);
        int slot = leaf.search(key);
        return slot < 0 ? null : arena.value(leaf.address(slot));
    }

    void put(byte[] key, byte[] value) {
        if (!Keys.isPartitioned(key)) {
            putInTree(key, value);
            return;
        }
        int hash = HashIndex.hash(key);
        long address = byKey.find(key, hash);
        if (address == HashIndex.ABSENT || !arena.replaceValue(address, value)) {
            byKey.put(key, hash, putInTree(key, value));
        }
    }

    /** Gives the entry's address. */
    private long putInTree(byte[] key, byte[] value) {
        TreeNode leaf = leafFor(key);
        int slot = leaf.search(key);
        if (slot >= 0) {
            if (!arena.replaceValue(leaf.address(slot), value)) {
                leaf.setAddress(slot, arena.add(key, value));
            }
            return leaf.address(slot);
        }
        long address = arena.add(key, value);
        leaf.insert(~slot, address);
        entries++;
        TreeNode sibling = leaf.splitIfFull(~slot);
        if (sibling != null) {
            adopt(sibling, leaf, key);
        }
        return address;
    }

    /** Gives a new sibling to the parent of the node on the key's path from which it split. */
    private void adopt(TreeNode sibling, TreeNode node, byte[] key) {
        if (node == root) {
            root = new TreeNode(arena, false);
            root.insert(0, node);
            root.insert(1, sibling);
            return;
        }
        TreeNode parent = parentOf(node, key);
        int slot = parent.childSlot(key) + 1;
        parent.insert(slot, sibling);
        TreeNode uncle = parent.splitIfFull(slot);
        if (uncle != null) {
            adopt(uncle, parent, key);
        }
    }

    /** Takes a key out without leaving a tombstone. */
    void erase(byte[] key) {
        TreeNode node = leafFor(key);
        int slot = node.search(key);
        if (slot < 0) {
            return;
        }
        if (Keys.isPartitioned(key)) {
            byKey.remove(key, HashIndex.hash(key));
        }
        node.delete(slot);
        entries--;
        while (node.size() == 0 && node != root) {
            node = parentOf(node, key);
            node.delete(node.childSlot(key));
        }
        if (root.size() == 0 && !root.isLeaf()) {
            root = new TreeNode(arena, true);
        }
    }

    /** Includes tombstones. */
    Cursor scan(KeyRange range) {
        byte[] start = range.reverse() ? range.to() : range.from();
        if (start == null) {
            TreeNode last = root;
            while (!last.isLeaf()) {
                last = last.child(last.size() - 1);
            }
            return new LeafCursor(range, last, last.size() - 1);
        }
        TreeNode leaf = leafFor(start);
        int slot = leaf.search(start);
        int ceiling = slot < 0 ? ~slot : slot;
        return new LeafCursor(range, leaf, range.reverse() ? ceiling - 1 : ceiling);
    }

    private final class LeafCursor implements Cursor {
        private final KeyRange range;
        private @Nullable TreeNode leaf;
        private int slot;

        LeafCursor(KeyRange range, TreeNode leaf, int slot) {
            this.range = range;
            this.leaf = leaf;
            this.slot = slot;
        }

        @Override
        public @Nullable Entry next() {
            if (leaf != null && (slot < 0 || slot >= leaf.size())) {
                leaf = leaf.neighbour(range.reverse());
                slot = leaf != null && range.reverse() ? leaf.size() - 1 : 0;
            }
            Entry entry = leaf == null ? null : arena.entryWithin(leaf.address(slot), range);
            if (entry != null) {
                slot += range.reverse() ? -1 : 1;
            }
            return entry;
        }
    }

    private TreeNode leafFor(byte[] key) {
        TreeNode node = root;
        while (!node.isLeaf()) {
            node = node.child(node.childSlot(key));
        }
        return node;
    }

    private TreeNode parentOf(TreeNode node, byte[] key) {
        TreeNode parent = root;
        while (parent.child(parent.childSlot(key)) != node) {
            parent = parent.child(parent.childSlot(key));
        }
        return parent;
    }

    long entries() {
        return entries;
    }

    long bytes() {
        return arena.bytes() + entries * INDEX_BYTES_PER_ENTRY;
    }

    void clear() {
        root = root.isLeaf() ? root : new TreeNode(arena, true);
        root.clear();
        entries = 0;
        byKey.clear();
        arena.clear();
    }
}
