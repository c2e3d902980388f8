package dev.lockstep.web.internal;

import dev.lockstep.core.internal.Watch;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.ViewState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * What one caller may see of a {@link Sample}.
 *
 * @param store only for one who may read all
 */
record Sight(
        Instant time,
        long version,
        List<Double> versionRates,
        List<Named> views,
        Watch.StateSizes state,
        Optional<Store> store) {

    record Store(long logBytes, OptionalLong slotBytes) {}

    /** The view that has a name, or else the one that waits for it, and any that is being built to take it. */
    record Named(Sample.View view, Optional<Sample.View> rebuild) {
        String name() {
            return view.stored().name();
        }

        ViewState state() {
            ViewState own = view.vitals().state();
            return view.stored().is(Listing.Role.HOLDER) || own == ViewState.FAILED ? own : ViewState.BACKFILLING;
        }

        /** No reader finds the revisions of a view that does not have its name yet. */
        boolean hasRevision() {
            return view.stored().is(Listing.Role.HOLDER) && view.vitals().head().exists();
        }
    }

    /** The revisions that each sink has yet to take. */
    Map<String, Long> sinkLags(Named named) {
        Map<String, Long> lags = new TreeMap<>();
        if (store.isPresent() && named.hasRevision()) {
            long newest = named.view().vitals().head().revision();
            named.view().vitals().sinks().forEach((sink, taken) -> lags.put(sink, Math.max(0, newest - taken)));
        }
        return lags;
    }
}
