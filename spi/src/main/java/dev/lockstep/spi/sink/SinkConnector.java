package dev.lockstep.spi.sink;

import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Providers;

/**
 * A destination for an engine's views, and how to connect to it. It connects to nothing until it is opened.
 *
 * <pre>{@code
 * engine.publishTo(SinkConnector.of("postgres://app@localhost/reports"));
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

    /** The connector for a URL, from the {@link SinkProvider} of its scheme. */
    static SinkConnector of(String url) {
        return of(url, ConnectorOptions.none());
    }

    /** The same, with properties or credentials. */
    static SinkConnector of(String url, ConnectorOptions options) {
        return of(url, options, Providers.defaultLoader());
    }

    /** The same, among the providers of a given class loader. */
    static SinkConnector of(String url, ConnectorOptions options, ClassLoader loader) {
        SinkProvider provider = SinkProvider.all(loader).find(url);
        return provider.connector(provider.urlForm().parse(url), options);
    }
}
