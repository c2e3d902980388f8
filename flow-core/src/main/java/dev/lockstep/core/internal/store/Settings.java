package dev.lockstep.core.internal.store;

import dev.lockstep.core.internal.catalog.activation.InstalledFunctions;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.spi.Notices;
import java.time.Clock;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What an engine is given from outside: its budgets, and all that a test or the simulation may replace.
 *
 * @param memoryBytes the budget for hot state and pending writes, beyond which they go to disk
 * @param stepSize the rows that a backfill, or the versions that a lagging view, takes in one step
 * @param identities gives the ids of stores and views
 * @param checkpoints writes state to disk in the background
 * @param images writes images in the background, on another thread so that no checkpoint queues behind one
 * @param notices takes sentences for the user, on progress and on failed views
 * @param functions the user's Java functions, which by default are the services of the thread's class loader
 */
public record Settings(
        long memoryBytes,
        int stepSize,
        Clock clock,
        Supplier<UUID> identities,
        Executor checkpoints,
        Executor images,
        Notices notices,
        Interceptors interceptors,
        FunctionRegistry functions) {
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
                Interceptors.NONE,
                InstalledFunctions.load(List.of()));
    }

    public Settings withBackground(Executor forCheckpoints, Executor forImages) {
        return new Settings(
                memoryBytes, stepSize, clock, identities, forCheckpoints, forImages, notices, interceptors, functions);
    }

    public Settings withInterceptors(Interceptors chains) {
        return new Settings(memoryBytes, stepSize, clock, identities, checkpoints, images, notices, chains, functions);
    }

    public Settings withNotices(Consumer<String> listener) {
        return new Settings(
                memoryBytes,
                stepSize,
                clock,
                identities,
                checkpoints,
                images,
                Notices.of(listener),
                interceptors,
                functions);
    }

    public Settings withFunctions(FunctionRegistry registry) {
        return new Settings(
                memoryBytes, stepSize, clock, identities, checkpoints, images, notices, interceptors, registry);
    }
}
