package dev.lockstep.format.internal.delta;

import dev.lockstep.format.Repair;
import java.util.Optional;
import java.util.UUID;

/**
 * The manifest that ends a revision. A revision is visible to readers only once it has one.
 *
 * @param changes the number of changes in the delta, counting each copy
 */
public record StoredManifest(
        UUID view, long revision, Commit commit, long changes, Totals totals, Optional<Repair> repair) {
    /** Of a revision that is no repair. */
    public StoredManifest(UUID view, long revision, Commit commit, long changes, Totals totals) {
        this(view, revision, commit, changes, totals, Optional.empty());
    }
}
