package dev.lockstep.transaction.internal.kv;

import org.jspecify.annotations.Nullable;

/**
 * Entries of an {@link Arena} in key order, as a B+tree. Nodes are never rebalanced, only dropped when empty, since a
 * memtable is short-lived.
 */
final class KeyTree {
    private final Arena arena;
    private TreeNode root;

    KeyTree(Arena arena) {
        this.arena = arena;
        this.root = new TreeNode(arena, true);
    }

    /** Adds a key, or points it at another address. */
    void put(byte[] key, long address) {
        TreeNode leaf = leafFor(key);
        int slot = leaf.search(key);
        if (slot >= 0) {
            leaf.setAddress(slot, address);
            return;
        }
        leaf.insert(~slot, address);
        TreeNode sibling = leaf.splitIfFull(~slot);
        if (sibling != null) {
            adopt(sibling, leaf, key);
        }
    }

    /** After a node on the key's path has split, adds its new sibling to its parent. */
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

    void remove(byte[] key) {
        TreeNode node = leafFor(key);
        int slot = node.search(key);
        if (slot < 0) {
            return;
        }
        node.delete(slot);
        while (node.size() == 0 && node != root) {
            node = parentOf(node, key);
            node.delete(node.childSlot(key));
        }
        if (root.size() == 0 && !root.isLeaf()) {
            root = new TreeNode(arena, true);
        }
    }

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

    void clear() {
        root = root.isLeaf() ? root : new TreeNode(arena, true);
        root.clear();
    }
}
