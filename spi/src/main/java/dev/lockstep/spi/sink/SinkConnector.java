package dev.lockstep.spi.sink;

/**
 * A destination for an engine's views, and how to connect to it. It connects to nothing until it is opened.
 *
 * <pre>{@code
 * engine.publishTo(PostgresSink.to("postgres://app@localhost/reports"));
 * }</pre>
 */
public interface SinkConnector {
    /**
     * Tells this destination from others, usually as its URL. It is printed, so it holds no secret. The store keeps the
     * revisions that the destination lacks under this name, so it stays the same from one run to the next.
     */
    String name();

    /**
     * Whether the destination wants every revision that is left of a view, as a log does. Otherwise it starts each view
     * with the newest one.
     */
    default boolean keepsHistory() {
        return false;
    }

    /**
     * Connects, and fences any earlier connection to the same destination, from this process or another. It is called again
     * after each lost connection, and may throw the same errors as a {@link Sink}.
     */
    Sink open(SinkContext context);
}
