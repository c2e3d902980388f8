package dev.lockstep.core.internal.store;

import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.spi.Notices;
import java.time.Clock;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What an engine takes from its surroundings.
 *
 * @param memoryBytes the budget for hot state and pending writes, beyond which they go to disk
 * @param stepSize the rows that a backfill, or the versions that a lagging view, takes in one step
 * @param identities gives the ids of stores and views
 * @param checkpoints writes state to disk in the background
 * @param images writes images in the background, on another thread so that no checkpoint queues behind one
 * @param notices takes sentences for the user, on progress and on failed views
 */
public record Settings(
        long memoryBytes,
        int stepSize,
        Clock clock,
        Supplier<UUID> identities,
        Executor checkpoints,
        Executor images,
        Notices notices,
        Interceptors interceptors) {
    private static final int STEP_SIZE = 4096;

    /** Does all work on the caller's thread. */
    public static Settings inline(long memoryBytes, Clock clock, Consumer<String> notices) {
        return new Settings(
                memoryBytes,
                STEP_SIZE,
                clock,
                UUID::randomUUID,
                Runnable::run,
                Runnable::run,
                Notices.of(notices),
                Interceptors.NONE);
    }

    public Settings withBackground(Executor forCheckpoints, Executor forImages) {
        return new Settings(memoryBytes, stepSize, clock, identities, forCheckpoints, forImages, notices, interceptors);
    }

    public Settings withInterceptors(Interceptors chains) {
        return new Settings(memoryBytes, stepSize, clock, identities, checkpoints, images, notices, chains);
    }

    public Settings withNotices(Consumer<String> listener) {
        return new Settings(
                memoryBytes, stepSize, clock, identities, checkpoints, images, Notices.of(listener), interceptors);
    }
}
