package dev.lockstep.http.internal;

import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.Vitals;
import dev.lockstep.core.internal.Watch;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The figures of one moment, of all views. What is sent is made from a {@link EngineReport} of it.
 *
 * @param versionRates the versions a second in each of the last periods
 * @param started when this run began to be measured
 */
record MonitorSample(
        Instant time,
        Vitals vitals,
        Map<UUID, View> views,
        List<Double> versionRates,
        Watch.StateSizes state,
        Optional<SlotPoller.Reading> slot,
        Map<String, SinkMonitor> sinks,
        Instant started) {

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

    EngineReport seenBy(Principal principal) {
        Map<String, EngineReport.Named> byName = new LinkedHashMap<>();
        for (StoredView stored : principal.viewsIn(vitals.catalog())) {
            View view = views.get(stored.identity());
            if (view != null) {
                byName.merge(
                        stored.name(),
                        new EngineReport.Named(view, Optional.empty()),
                        (first, second) -> stored.is(Listing.Role.HOLDER)
                                ? new EngineReport.Named(view, Optional.of(first.view()))
                                : new EngineReport.Named(first.view(), Optional.of(view)));
            }
        }
        Instant now = Instant.now();
        List<EngineReport.Source> sources = new ArrayList<>();
        new TreeMap<>(vitals.sources()).forEach((name, monitor) -> {
            SourceMonitor.Reading reading = monitor.read();
            sources.add(new EngineReport.Source(name, reading, seconds(reading.lastContact(), now)));
        });
        return new EngineReport(
                principal,
                time,
                vitals.version(),
                versionRates,
                List.copyOf(byName.values()),
                state,
                sources,
                principal.seesAllViews() ? Optional.of(store(now)) : Optional.empty());
    }

    private EngineReport.Store store(Instant now) {
        List<EngineReport.Sink> attached = new ArrayList<>();
        new TreeMap<>(sinks).forEach((name, monitor) -> {
            SinkMonitor.Reading reading = monitor.read();
            attached.add(new EngineReport.Sink(name, reading, seconds(reading.lastContact(), now)));
        });
        return new EngineReport.Store(
                vitals.logBytes(),
                slot.map(SlotPoller.Reading::bytes),
                slot.map(known -> seconds(Optional.of(known.time()), now)),
                attached);
    }

    /** The time since a contact, or since the start if there has been none. */
    private double seconds(Optional<Instant> contact, Instant now) {
        return Math.max(0, Duration.between(contact.orElse(started), now).toMillis() / 1e3);
    }
}
