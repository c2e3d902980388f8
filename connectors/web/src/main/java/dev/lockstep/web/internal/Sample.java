package dev.lockstep.web.internal;

import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.Vitals;
import dev.lockstep.core.internal.Watch;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.revisions.internal.Listing;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * The figures of one moment, of all views. What is sent is made from a {@link Sight} of it.
 *
 * @param versionRates the versions a second in each of the last periods
 */
record Sample(
        Instant time,
        Vitals vitals,
        Map<UUID, View> views,
        List<Double> versionRates,
        Watch.StateSizes state,
        OptionalLong slotBytes) {

    /**
     * A view without a revision has no lag.
     *
     * @param rowRates the rows a second that it read in each of the last periods
     */
    record View(Vitals.View vitals, Optional<Long> lagVersions, Optional<Double> lagSeconds, List<Double> rowRates) {
        StoredView stored() {
            return vitals.stored();
        }
    }

    Sight seenBy(Principal principal) {
        Map<String, Sight.Named> byName = new LinkedHashMap<>();
        for (StoredView stored : principal.viewsIn(vitals.catalog())) {
            View view = views.get(stored.identity());
            if (view != null) {
                byName.merge(
                        stored.name(),
                        new Sight.Named(view, Optional.empty()),
                        (first, second) -> stored.is(Listing.Role.HOLDER)
                                ? new Sight.Named(view, Optional.of(first.view()))
                                : new Sight.Named(first.view(), Optional.of(view)));
            }
        }
        return new Sight(
                time,
                vitals.version(),
                versionRates,
                List.copyOf(byName.values()),
                state,
                principal.mayReadAll() ? Optional.of(new Sight.Store(vitals.logBytes(), slotBytes)) : Optional.empty());
    }
}
