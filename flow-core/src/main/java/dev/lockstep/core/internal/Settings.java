package dev.lockstep.core.internal;

import java.time.Clock;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What an engine takes from its surroundings.
 *
 * @param memoryBytes the budget for hot state and pending writes, beyond which they go to disk
 * @param checkpoints writes state to disk in the background
 * @param images writes images in the background. Ingestion can wait for a checkpoint, so none may queue behind these.
 * @param notices takes sentences for the user, on progress and on failed views
 */
public record Settings(long memoryBytes, Clock clock, Executor checkpoints, Executor images, Consumer<String> notices) {
    /** Does all work on the caller's thread. */
    public static Settings inline(long memoryBytes, Clock clock, Consumer<String> notices) {
        return new Settings(memoryBytes, clock, Runnable::run, Runnable::run, notices);
    }
}
