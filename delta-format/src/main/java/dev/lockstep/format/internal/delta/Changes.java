package dev.lockstep.format.internal.delta;

import org.jspecify.annotations.Nullable;

/** A stream of changes, which need not fit in memory. */
@FunctionalInterface
public interface Changes extends AutoCloseable {
    /** The next change, or null from the end on. */
    @Nullable
    Change next();

    @Override
    default void close() {}
}
