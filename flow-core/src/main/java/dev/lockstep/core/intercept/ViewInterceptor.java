package dev.lockstep.core.intercept;

import java.util.UUID;

/**
 * Observes the views: the {@code before} hooks see changes that are about to become visible, and the {@code after} hooks
 * ones that just have. An exception is passed to the engine's notices, and changes nothing. Around a crash a change can be
 * seen twice or not at all, so use a reader with a position for effects that must be exact.
 */
public interface ViewInterceptor extends RowInterceptor {
    /** An identity has got a view's name, by activation or at the end of a rebuild. */
    default void activated(String view, UUID identity) {}

    /** An identity has lost it, by retirement or to a rebuild. */
    default void retired(String view, UUID identity) {}
}
