package dev.lockstep.spi.internal.sink;

import dev.lockstep.format.SinkConnector;
import java.util.UUID;
import java.util.function.Consumer;

/** What every {@link SinkConnector} is. */
public interface SinkFactory extends SinkConnector {
    /** Tells this destination from others, for messages and for retention. It holds no secret. */
    String name();

    /** Whether it wants every revision that is left of a view, or may start with the newest. */
    boolean keepsHistory();

    /**
     * Connects for a store, and fences any earlier connection to the same destination.
     *
     * @param aborts is given an action before each wait that the one before it would not end. Any thread may run the newest, to
     *     make this call or one of the sink's fail soon.
     */
    Sink open(UUID storeId, Consumer<String> notices, Consumer<Runnable> aborts);
}
