package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.spi.source.Source;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;

/** Sends commands to a store. Closing it releases the snapshots, holds and frozen copies that they took. */
public interface Control extends AutoCloseable {
    /** Carries out a request, and gives the answer once its views have gone as far as they can. */
    String send(ControlRequest request);

    /** Where the store stands in its source, once it has a snapshot. */
    default Optional<String> position() {
        return Optional.of(send(ControlRequest.POSITION)).filter(position -> !position.isEmpty());
    }

    /** Whether another process's engine, with its own source, does the work. */
    boolean isRemote();

    @Override
    void close();

    /**
     * Reaches the engine that is running on a store, or else opens the store.
     *
     * @param source is read only if no engine is running, and only for a snapshot
     * @param opener {@link Engine#open} or {@link Engine#openOrCreate}
     * @param cancellation makes a request that is waiting give up. What it has begun is kept.
     */
    static Control open(
            Path folder,
            Optional<Source> source,
            Settings settings,
            BiFunction<Path, Settings, Engine> opener,
            Cancellation cancellation) {
        return ControlClient.connectOr(folder, settings.notices(), cancellation, client -> client, () -> {
            LiveEngine engine = LiveEngine.open(folder, settings, Engine.reviewing(opener));
            engine.start();
            return EngineControl.ofStoppedStore(engine, source, cancellation);
        });
    }
}
