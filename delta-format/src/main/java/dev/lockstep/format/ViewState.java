package dev.lockstep.format;

import java.util.Locale;

/** Where a view is in its life, whether or not an engine is running. */
public enum ViewState {
    /** It is computing its first revision. */
    BACKFILLING,
    /** It publishes a revision for each version. */
    RUNNING,
    /** It publishes nothing until a {@link Repair} has mended it. */
    REPAIRING,
    /** It publishes nothing until it is resumed. */
    PAUSED,
    /** An error has stopped it. It keeps its last good revision until it is rebuilt. */
    FAILED,
    /** It is gone, or a successor has taken its name. */
    RETIRED;

    /** The name in lower case, as the command and the servers print it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
