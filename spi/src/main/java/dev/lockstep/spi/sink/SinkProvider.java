package dev.lockstep.spi.sink;

import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorProvider;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.Providers;

/**
 * Makes a sink reachable by its URL. Name the class, which needs a public constructor without arguments, in {@code
 * META-INF/services/dev.lockstep.spi.sink.SinkProvider}.
 *
 * <pre>{@code
 * public final class SqliteProvider implements SinkProvider {
 *     public UrlForm urlForm() {
 *         return UrlForm.of("SQLite", "sqlite:///path/to/file");
 *     }
 *
 *     public SinkConnector connector(ConnectorUrl url, ConnectorOptions options) {
 *         return new SqliteConnector(Path.of(url.path().orElseThrow(urlForm()::malformed)));
 *     }
 * }
 * }</pre>
 */
public interface SinkProvider extends ConnectorProvider {
    /** Checks a URL of this provider's form and the options, without connecting. */
    SinkConnector connector(ConnectorUrl url, ConnectorOptions options);

    /** The providers that a class loader lists. */
    static Providers<SinkProvider> all(ClassLoader loader) {
        return Providers.load(SinkProvider.class, "sink", loader);
    }
}
