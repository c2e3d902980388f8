package dev.lockstep.core.internal.probe;

import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.ingest.Ingestions;
import dev.lockstep.core.internal.lifecycle.ViewProgress;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.store.SinkPositions;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.ViewMeter;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.transaction.internal.Storage;
import dev.lockstep.transaction.internal.kv.StateSizeCounter;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** Measures a running engine. It is used under the engine's lock, and each call takes a short time. */
public final class EngineProbe {
    private final CurrentCatalog catalog;
    private final ViewProgress progress;
    private final Ingestions ingestions;
    private final SinkPositions sinkPositions;
    private final Views views;
    private final Storage storage;
    private final StateSizeCounter sizeCounter;

    /** From now on the views measure their work. */
    public EngineProbe(
            Storage storage,
            Views views,
            CurrentCatalog catalog,
            ViewProgress progress,
            Ingestions ingestions,
            SinkPositions sinkPositions) {
        this.catalog = catalog;
        this.progress = progress;
        this.ingestions = ingestions;
        this.sinkPositions = sinkPositions;
        this.views = views;
        this.storage = storage;
        this.sizeCounter = storage.sizeCounter();
        views.startMetering();
    }

    public EngineSample sample() {
        return new EngineSample(
                catalog.get(),
                progress.publishedVersion(),
                storage.logBytesAfter(0),
                progress.hasRecovered(),
                ingestions.monitors(),
                views.stream().map(this::sampleOf).toList());
    }

    private EngineSample.View sampleOf(MaintainedView view) {
        Map<String, Long> sinks = new TreeMap<>();
        for (String sink : sinkPositions.sinks()) {
            sinks.put(sink, sinkPositions.revision(sink, view.stored().identity()));
        }
        return new EngineSample.View(
                view.stored(),
                view.head(),
                view.failure().map(LockstepException::copy),
                sinks,
                view.meter().map(ViewMeter::read));
    }

    /** Goes on counting the operators' state for about so long. */
    public StateSizes countState(Duration time) {
        long start = System.nanoTime();
        return new StateSizes(sizeCounter.count(() -> System.nanoTime() - start < time.toNanos()));
    }

    /** The bytes of keys and values, in memory and on disk, with the old ones that no merge has dropped yet. */
    public record StateSizes(Map<StateSizeCounter.Space, Long> bytes) {
        public long of(StoredView view) {
            return bytes.entrySet().stream()
                    .filter(space -> space.getKey().owner() == view.owners().operators())
                    .mapToLong(Map.Entry::getValue)
                    .sum();
        }

        public long of(StoredView view, int node) {
            return bytes.getOrDefault(new StateSizeCounter.Space(view.owners().operators(), node), 0L);
        }
    }
}
