package dev.lockstep.transaction.internal;

import dev.lockstep.transaction.internal.kv.KeyValueStore;
import dev.lockstep.transaction.internal.kv.Overlay;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** A transaction's writes to operator state: an overlay of the latest state, and above it each node's {@link Increments}. */
final class PendingState {
    private static final long MAX_INCREMENT_BYTES = 8 << 20;

    private final KeyValueStore latest;
    private final Overlay overlay;
    private final long incrementBudget;
    private final Map<Integer, Increments> incrementsByNode = new TreeMap<>();
    private long incrementBytes;

    PendingState(KeyValueStore latest, Path scratch, long budgetBytes) {
        this.latest = latest;
        this.incrementBudget = Math.min(budgetBytes / 4, MAX_INCREMENT_BYTES);
        this.overlay = new Overlay(latest, scratch, budgetBytes - incrementBudget);
    }

    Increments incrementsOf(int node) {
        return incrementsByNode.computeIfAbsent(node, unused -> new Increments());
    }

    void add(Increments increments, byte[] key, long amount) {
        // An overflow must fail the operator, since a commit cannot be undone. Small amounts cannot add up to one.
        if (amount != (int) amount || !Increments.accepts(key)) {
            Increments.addNow(after(increments), key, amount);
            return;
        }
        increments.add(key, amount);
        incrementBytes += key.length + Long.BYTES;
        if (incrementBytes > incrementBudget) {
            afterAll();
        }
    }

    /** The state, with one node's additions made. */
    KeyValueStore after(Increments increments) {
        if (!increments.isEmpty()) {
            increments.drainTo(overlay);
        }
        return overlay;
    }

    /** The state, with all additions made. */
    KeyValueStore afterAll() {
        incrementsByNode.values().forEach(this::after);
        incrementBytes = 0;
        return overlay;
    }

    boolean isEmpty() {
        for (Increments increments : incrementsByNode.values()) {
            if (!increments.isEmpty()) {
                return false;
            }
        }
        return overlay.isEmpty();
    }

    void commit() {
        overlay.commitTo(latest);
        incrementsByNode.values().forEach(increments -> increments.drainTo(latest));
        incrementBytes = 0;
    }

    void clear() {
        overlay.clear();
        if (incrementBytes > 0) {
            incrementsByNode.values().forEach(Increments::clear);
            incrementBytes = 0;
        }
    }
}
