package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Journal;

/** A view's high-water mark: its newest visible revision, and what the deltas up to it add up to. */
public record Head(long revision, Totals totals) {
    /** Before revision 0. */
    public static final Head NONE = new Head(Journal.NONE, Totals.NONE);

    public boolean exists() {
        return revision >= 0;
    }
}
