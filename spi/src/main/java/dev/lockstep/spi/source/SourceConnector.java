package dev.lockstep.spi.source;

import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Providers;

/**
 * A source that is configured but not open, which is what an engine attaches. Get one from a connector's own class, as in
 * {@code Postgres.source(url)}, from a URL with {@link #of(String)}, or from a lambda:
 *
 * <pre>{@code
 * SourceConnector journal = context -> new JournalSource(Path.of("orders.journal"));
 * }</pre>
 */
@FunctionalInterface
public interface SourceConnector {
    /** Makes a source, which the caller closes. It should not connect before it is run. */
    Source open(ConnectorContext context);

    /** The connector for a URL, from the {@link SourceProvider} of its scheme. */
    static SourceConnector of(String url) {
        return of(url, ConnectorOptions.none());
    }

    /** The same, with properties or credentials. */
    static SourceConnector of(String url, ConnectorOptions options) {
        return of(url, options, Providers.defaultLoader());
    }

    /** The same, among the providers of a given class loader. */
    static SourceConnector of(String url, ConnectorOptions options, ClassLoader loader) {
        SourceProvider provider = SourceProvider.all(loader).find(url);
        return provider.connector(provider.urlForm().parse(url), options);
    }
}
