package dev.lockstep.core.internal;

import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.ViewMeter;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.transaction.internal.Storage;
import dev.lockstep.transaction.internal.kv.StateCensus;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** Measures a running engine. It is used in the engine's turn, and each call takes a short time. */
public final class Watch {
    private final Engine engine;
    private final Views views;
    private final Storage storage;
    private final StateCensus census;

    Watch(Engine engine, Views views, Storage storage) {
        this.engine = engine;
        this.views = views;
        this.storage = storage;
        this.census = storage.census();
        views.startMetering();
    }

    public Vitals vitals() {
        Standing standing = engine.standing();
        return new Vitals(
                engine.catalog(),
                standing.publishedVersion(),
                storage.logBytesAfter(0),
                standing.hasRecovered(),
                engine.sourceMonitors(),
                views.stream().map(this::vitalsOf).toList());
    }

    private Vitals.View vitalsOf(MaintainedView view) {
        Map<String, Long> sinks = new TreeMap<>();
        for (String sink : engine.sinks().sinks()) {
            sinks.put(sink, engine.sinks().revision(sink, view.stored().identity()));
        }
        return new Vitals.View(
                view.stored(),
                view.head(),
                view.failure().map(LockstepException::copy),
                sinks,
                view.meter().map(ViewMeter::read));
    }

    /** Goes on counting the operators' state for about so long. */
    public StateSizes countState(Duration time) {
        long start = System.nanoTime();
        return new StateSizes(census.count(() -> System.nanoTime() - start < time.toNanos()));
    }

    /** The bytes of keys and values, in memory and on disk, with the old ones that no merge has dropped yet. */
    public record StateSizes(Map<StateCensus.Space, Long> bytes) {
        public long of(StoredView view) {
            return bytes.entrySet().stream()
                    .filter(space -> space.getKey().owner() == view.owners().operators())
                    .mapToLong(Map.Entry::getValue)
                    .sum();
        }

        public long of(StoredView view, int node) {
            return bytes.getOrDefault(new StateCensus.Space(view.owners().operators(), node), 0L);
        }
    }
}
