package dev.lockstep.http.internal;

import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.Watch;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewState;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What one caller may see of a {@link MonitorSample}.
 *
 * @param store only for one who sees all views
 */
record EngineReport(
        Principal principal,
        Instant time,
        long version,
        List<Double> versionRates,
        List<Named> views,
        Watch.StateSizes state,
        List<Source> sources,
        Optional<Store> store) {

    record Source(String name, SourceMonitor.Reading reading, double secondsSinceContact) {}

    record Sink(String name, SinkMonitor.Reading reading, double secondsSinceContact) {}

    record Store(long logBytes, Optional<Long> slotBytes, Optional<Double> slotAgeSeconds, List<Sink> sinks) {}

    /** The view that has a name, or else the one that waits for it, and any that is being built to take it. */
    record Named(MonitorSample.View view, Optional<MonitorSample.View> rebuild) {
        String name() {
            return view.stored().name();
        }

        ViewState state() {
            ViewState own = view.vitals().state();
            return view.stored().is(Listing.Role.HOLDER) || own == ViewState.FAILED ? own : ViewState.BACKFILLING;
        }

        Optional<Repair> pendingRepair() {
            ViewDescriptor descriptor = view.stored().descriptor();
            return state() == ViewState.REPAIRING
                    ? descriptor.repairAfter(
                            descriptor.versionOf(view.vitals().head().revision()))
                    : Optional.empty();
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

    /** A view lacks whatever a source that is down has committed since it was last heard. */
    Optional<Double> lagSeconds(MonitorSample.View view) {
        return Stream.concat(
                        view.lagSeconds().stream(),
                        sources.stream()
                                .filter(source -> !source.reading().isUp())
                                .map(Source::secondsSinceContact))
                .max(Double::compare);
    }

    List<Sink> sinks() {
        return store.map(Store::sinks).orElse(List.of());
    }
}
