package dev.lockstep.revisions.internal;

import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What a writer needs to make images.
 *
 * @param scratch where rows that do not fit in memory are sorted
 * @param notices is told if an image cannot be written
 */
public record ImageResources(Path scratch, Executor background, Consumer<String> notices) {}
