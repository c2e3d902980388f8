package dev.lockstep.spi.source;

import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorProvider;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.Providers;

/**
 * Makes a source reachable by its URL. Name the class, which needs a public constructor without arguments, in {@code
 * META-INF/services/dev.lockstep.spi.source.SourceProvider}.
 *
 * <pre>{@code
 * public final class JournalProvider implements SourceProvider {
 *     public UrlForm urlForm() {
 *         return UrlForm.of("journal", "journal:///path/to/file");
 *     }
 *
 *     public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
 *         Path file = Path.of(url.path().orElseThrow(urlForm()::malformed));
 *         return context -> new JournalSource(file);
 *     }
 * }
 * }</pre>
 */
public interface SourceProvider extends ConnectorProvider {
    /** Checks a URL of this provider's form and the options, without connecting. */
    SourceConnector connector(ConnectorUrl url, ConnectorOptions options);

    /** The providers that a class loader lists. */
    static Providers<SourceProvider> all(ClassLoader loader) {
        return Providers.load(SourceProvider.class, "source", loader);
    }
}
