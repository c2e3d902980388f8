package dev.lockstep.core;

import java.util.concurrent.CompletionStage;

/**
 * A source, a sink or a listener, at work on a thread of its own. Closing the engine closes it.
 *
 * <pre>{@code
 * engine.attach("postgres://app@localhost/shop").ended().whenComplete((unused, error) -> {
 *     if (error != null) {
 *         alerts.raise(error);
 *     }
 * });
 * }</pre>
 */
public interface Attachment extends AutoCloseable {
    /** Completes when it is closed or its input ends, and exceptionally with the error that stops it. */
    CompletionStage<Void> ended();

    /** Stops it, and waits for its thread. */
    @Override
    void close();
}
