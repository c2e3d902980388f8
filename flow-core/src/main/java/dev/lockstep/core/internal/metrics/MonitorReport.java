package dev.lockstep.core.internal.metrics;

import dev.lockstep.core.internal.probe.EngineProbe;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewState;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/**
 * What one caller may see of a {@link MonitorSample}.
 *
 * @param ageSeconds how long ago the sample was taken, at the moment that it is asked
 * @param store absent for a caller who does not see all views
 */
public record MonitorReport(
        Instant time,
        DoubleSupplier ageSeconds,
        long version,
        List<Double> versionRates,
        List<NamedView> views,
        EngineProbe.StateSizes state,
        List<Source> sources,
        Optional<Store> store) {

    public record Source(String name, SourceMonitor.Reading reading, double secondsSinceContact) {}

    public record Sink(String name, SinkMonitor.Reading reading, double secondsSinceContact) {}

    public record Store(long logBytes, Optional<Long> slotBytes, Optional<Double> slotAgeSeconds, List<Sink> sinks) {}

    /**
     * The identities under one name.
     *
     * @param view the one that holds the name, or a new view that is waiting to take it
     * @param rebuild the successor that is being built beside it
     */
    public record NamedView(MonitorSample.View view, Optional<MonitorSample.View> rebuild) {
        public String name() {
            return view.stored().name();
        }

        public ViewState state() {
            ViewState own = view.sample().state();
            return view.stored().is(Listing.Role.HOLDER) || own == ViewState.FAILED ? own : ViewState.BACKFILLING;
        }

        public Optional<Repair> pendingRepair() {
            ViewDescriptor descriptor = view.stored().descriptor();
            return state() == ViewState.REPAIRING
                    ? descriptor.repairAfter(
                            descriptor.versionOf(view.sample().head().revision()))
                    : Optional.empty();
        }

        /** A successor's revisions do not count, since readers cannot find them until it takes the name. */
        public boolean hasRevision() {
            return view.stored().is(Listing.Role.HOLDER) && view.sample().head().exists();
        }
    }

    /** The revisions that each sink has yet to take. */
    public Map<String, Long> sinkLags(NamedView named) {
        Map<String, Long> lags = new TreeMap<>();
        if (store.isPresent() && named.hasRevision()) {
            long newest = named.view().sample().head().revision();
            named.view().sample().sinks().forEach((sink, taken) -> lags.put(sink, Math.max(0, newest - taken)));
        }
        return lags;
    }

    /** While a source is down, the lag is at least the time since it last answered, since it may have committed meanwhile. */
    public Optional<Double> lagSeconds(MonitorSample.View view) {
        return Stream.concat(
                        view.lagSeconds().stream(),
                        sources.stream()
                                .filter(source -> !source.reading().isUp())
                                .map(Source::secondsSinceContact))
                .max(Double::compare);
    }

    public List<Sink> sinks() {
        return store.map(Store::sinks).orElse(List.of());
    }

    /** The last word of the name under which a backlog is shown. */
    public static String unitOf(SourceMonitor.Backlog backlog) {
        return backlog.unit().name().toLowerCase(Locale.ROOT);
    }
}
