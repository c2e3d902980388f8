package dev.lockstep.revisions.internal;

import dev.lockstep.format.Repair;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** Where a view is in its life, whether or not an engine is running. */
public enum ViewState {
    BACKFILLING,
    RUNNING,
    REPAIRING,
    PAUSED,
    FAILED,
    RETIRED;

    /** Of a view that still has its files. A former identity counts as retired. */
    public static ViewState of(Listing listing, boolean hasFailed, Supplier<Head> head) {
        if (hasFailed) {
            return FAILED;
        } else if (listing.role() == Listing.Role.FORMER) {
            return RETIRED;
        } else if (listing.isPaused()) {
            return PAUSED;
        }
        Head shown = head.get();
        if (!shown.exists()) {
            return BACKFILLING;
        }
        return pendingRepair(listing.view(), shown).isPresent() ? REPAIRING : RUNNING;
    }

    static Optional<Repair> pendingRepair(ViewDescriptor view, Head head) {
        return view.repairAfter(view.versionOf(head.revision()));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
