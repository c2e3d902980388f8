package dev.lockstep.core.internal;

import java.time.Clock;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What an engine takes from its surroundings.
 *
 * @param memoryBytes the budget for hot state and pending writes, beyond which they go to disk
 * @param background writes checkpoints and images
 * @param notices takes sentences for the user, on progress and on failed views
 */
public record Settings(long memoryBytes, Clock clock, Executor background, Consumer<String> notices) {}
