package dev.lockstep.postgres.source.internal;

import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;

/** Serves the URLs {@code postgres://} and {@code postgresql://} as sources. */
public final class PostgresSourceProvider implements SourceProvider {
    static final UrlForm URL_FORM = PostgresAddress.form(Publication.PARAMETER);

    @Override
    public UrlForm urlForm() {
        return URL_FORM;
    }

    @Override
    public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
        PostgresAddress address = PostgresSource.addressOf(url, options);
        DebeziumProperties.requireHarmless(options.properties());
        return context -> {
            DebeziumProperties.warnOfIgnored(options.properties(), context.notices());
            return new PostgresSource(address, context.notices(), PostgresTimeouts.DEFAULT);
        };
    }
}
