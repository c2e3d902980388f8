package dev.lockstep.core.internal.catalog;

/**
 * The two owner numbers under which a view keeps state in the key-value store: one for its operators, and one for its
 * partial result during a backfill.
 */
public record StateOwners(int operators) {
    static final int COUNT = 2;

    public int result() {
        return operators + 1;
    }
}
