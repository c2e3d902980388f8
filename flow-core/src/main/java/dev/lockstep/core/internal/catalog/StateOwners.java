package dev.lockstep.core.internal.catalog;

/** The numbers under which a view keeps state: that of its operators, and its result so far while it backfills. */
public record StateOwners(int operators) {
    static final int COUNT = 2;

    public int result() {
        return operators + 1;
    }
}
