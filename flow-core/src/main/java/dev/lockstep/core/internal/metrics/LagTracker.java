package dev.lockstep.core.internal.metrics;

import dev.lockstep.core.internal.probe.EngineSample;
import dev.lockstep.core.internal.view.ViewMeter;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.revisions.internal.RevisionStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Works out one view's lag and its rate of rows, which need the earlier samples too. */
final class LagTracker {
    private final RevisionStore store;
    private final RateHistory rowsRead = new RateHistory();
    private Commit awaited = Commit.NONE;
    private long publications;

    LagTracker(RevisionStore store) {
        this.store = store;
    }

    MonitorSample.View next(EngineSample.View view, long published, Instant now) {
        Optional<Long> shown = Optional.of(view.head())
                .filter(head -> head.exists() && view.stored().descriptor().hasBasis())
                .map(head -> view.stored().descriptor().versionOf(head.revision()));
        double backlog = latencyIfNew(view);
        return new MonitorSample.View(
                view,
                shown.map(version -> Math.max(0, published - version)),
                // A failed view goes by its last commit, because retention does not keep the next one for it.
                shown.flatMap(version -> version >= published
                        ? Optional.of(backlog)
                        : ageOf(view.failure().isPresent() ? version : version + 1, now)),
                rowsRead.next(view.work().map(ViewMeter.Reading::rowsRead).orElse(0L)));
    }

    /**
     * The latency of what the view published since the last sample. It shows a backlog in the source, which the store's
     * versions do not.
     */
    private double latencyIfNew(EngineSample.View view) {
        Optional<ViewMeter.Latency> latency =
                view.work().map(ViewMeter.Reading::latency).filter(known -> known.count() > publications);
        latency.ifPresent(known -> publications = known.count());
        return latency.map(ViewMeter.Latency::last).orElse(0.0);
    }

    private Optional<Double> ageOf(long version, Instant now) {
        try {
            awaited = awaited.version() == version ? awaited : store.commit(version);
        } catch (LockstepException e) {
            // One view's unreadable commit must not freeze the figures of all.
            return Optional.empty();
        }
        return Optional.of(Math.max(0, Duration.between(awaited.time(), now).toMillis() / 1e3));
    }
}
