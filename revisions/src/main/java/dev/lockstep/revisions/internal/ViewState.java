package dev.lockstep.revisions.internal;

import java.util.Locale;

/** Where a view is in its life, whether or not an engine is running. */
public enum ViewState {
    BACKFILLING,
    RUNNING,
    PAUSED,
    FAILED,
    RETIRED;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
