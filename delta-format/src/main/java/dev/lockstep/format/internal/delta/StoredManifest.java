package dev.lockstep.format.internal.delta;

import java.util.UUID;

/**
 * Ends a revision, which is visible only with it.
 *
 * @param changes the number of changes in the delta, counting each copy
 */
public record StoredManifest(UUID view, long revision, Commit commit, long changes, Totals totals) {}
