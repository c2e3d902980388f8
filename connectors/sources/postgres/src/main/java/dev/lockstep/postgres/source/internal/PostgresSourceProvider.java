package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.stream.PostgresConnectorSettings;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;

/** Serves the URLs {@code postgres://} and {@code postgresql://} as sources. The options' properties are Debezium's. */
public final class PostgresSourceProvider implements SourceProvider {
    static final UrlForm URL_FORM = PostgresAddress.form(Publication.PARAMETER);

    @Override
    public UrlForm urlForm() {
        return URL_FORM;
    }

    @Override
    public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
        PostgresAddress address = PostgresSource.addressOf(url, options);
        PassedProperties passed = PostgresConnectorSettings.checked(options.properties(), address);
        return context -> new PostgresSource(address, passed, context.notices(), PostgresTimeouts.DEFAULT);
    }
}
