package dev.lockstep.core.internal.metrics;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.probe.EngineProbe;
import dev.lockstep.core.internal.probe.EngineSample;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Clock;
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
 * The figures of all views at one moment. A caller is shown a {@link MonitorReport} of it, which leaves out what that
 * caller may not see.
 *
 * @param versionRates the versions a second in each of the last periods
 *
 * @param started when the monitor started
 */
public record MonitorSample(
        Clock clock,
        Instant time,
        EngineSample engine,
        Map<UUID, View> views,
        List<Double> versionRates,
        EngineProbe.StateSizes state,
        Optional<SlotPoller.Reading> slot,
        Map<String, SinkMonitor> sinks,
        Instant started) {

    /**
     * One identity of a view. It has no lag until it has a revision.
     *
     * @param rowRates the rows a second that it read in each of the last periods
     */
    public record View(
            EngineSample.View sample, Optional<Long> lagVersions, Optional<Double> lagSeconds, List<Double> rowRates) {
        public StoredView stored() {
            return sample.stored();
        }
    }

    public StoreCatalog catalog() {
        return engine.catalog();
    }

    public MonitorReport wholeReport() {
        return report(catalog().liveViews(), true);
    }

    /**
     * Sources and sinks are reported as they stand now, since asking them takes no lock.
     *
     * @param visible the views to report, from this sample's {@link #catalog}
     * @param includesStore whether to report the log, the slot and the sinks
     */
    public MonitorReport report(List<StoredView> visible, boolean includesStore) {
        Map<String, MonitorReport.NamedView> byName = new LinkedHashMap<>();
        for (StoredView stored : visible) {
            View view = views.get(stored.identity());
            if (view != null) {
                byName.merge(
                        stored.name(),
                        new MonitorReport.NamedView(view, Optional.empty()),
                        (first, second) -> stored.is(Listing.Role.HOLDER)
                                ? new MonitorReport.NamedView(view, Optional.of(first.view()))
                                : new MonitorReport.NamedView(first.view(), Optional.of(view)));
            }
        }

        List<MonitorReport.Source> sources = new ArrayList<>();
        new TreeMap<>(engine.sources()).forEach((name, monitor) -> {
            SourceMonitor.Reading reading = monitor.read();
            sources.add(new MonitorReport.Source(name, reading, secondsSince(reading.lastContact())));
        });
        return new MonitorReport(
                time,
                () -> secondsSince(Optional.of(time)),
                engine.version(),
                versionRates,
                List.copyOf(byName.values()),
                state,
                sources,
                includesStore ? Optional.of(store()) : Optional.empty());
    }

    private MonitorReport.Store store() {
        List<MonitorReport.Sink> attached = new ArrayList<>();
        new TreeMap<>(sinks).forEach((name, monitor) -> {
            SinkMonitor.Reading reading = monitor.read();
            attached.add(new MonitorReport.Sink(name, reading, secondsSince(reading.lastContact())));
        });
        return new MonitorReport.Store(
                engine.logBytes(),
                slot.map(SlotPoller.Reading::bytes),
                slot.map(known -> secondsSince(Optional.of(known.time()))),
                attached);
    }

    /** For something that has not happened yet, it is the time since the monitor started. */
    private double secondsSince(Optional<Instant> event) {
        return Math.max(
                0, Duration.between(event.orElse(started), clock.instant()).toMillis() / 1e3);
    }
}
