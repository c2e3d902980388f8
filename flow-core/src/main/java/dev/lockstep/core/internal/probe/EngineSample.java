package dev.lockstep.core.internal.probe;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.view.ViewMeter;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.spi.source.SourceMonitor;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An engine's state at one moment, for status and metrics. Any thread may read it.
 *
 * @param version the newest that is published
 * @param logBytes the size of the source log's files
 * @param sources by name, the monitors of the running sources. Unlike the rest, they go on changing.
 * @param hasRecovered whether each view has published again all that readers may have seen before this start
 */
public record EngineSample(
        StoreCatalog catalog,
        long version,
        long logBytes,
        boolean hasRecovered,
        Map<String, SourceMonitor> sources,
        List<View> views) {
    /** @param sinks the revision that each sink has got to */
    public record View(
            StoredView stored,
            Head head,
            Optional<LockstepException> failure,
            Map<String, Long> sinks,
            Optional<ViewMeter.Reading> work) {
        public ViewState state() {
            return stored.reportedState(stored.listing().state(failure.isPresent(), this::head));
        }
    }
}
