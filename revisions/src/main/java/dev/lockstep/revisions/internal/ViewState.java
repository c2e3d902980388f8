package dev.lockstep.revisions.internal;

import java.util.Locale;
import java.util.function.Supplier;

/** Where a view is in its life, whether or not an engine is running. */
public enum ViewState {
    BACKFILLING,
    RUNNING,
    REPAIRING,
    PAUSED,
    FAILED,
    RETIRED;

    /** Of a view that is not retired. */
    public static ViewState of(Listing listing, boolean hasFailed, Supplier<Head> head) {
        if (hasFailed) {
            return FAILED;
        } else if (listing.isPaused()) {
            return PAUSED;
        }
        return head.get().exists() ? RUNNING : BACKFILLING;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
