package dev.lockstep.postgres.sink.internal;

import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkProvider;

/** Offers the sink for {@code postgres://} and {@code postgresql://} URLs. */
public final class PostgresSinkProvider implements SinkProvider {
    @Override
    public UrlForm urlForm() {
        return PostgresAddress.form(PostgresSinkConnector.SCHEMA_PARAMETER);
    }

    @Override
    public SinkConnector connector(ConnectorUrl url, ConnectorOptions options) {
        return new PostgresSinkConnector(PostgresAddress.of(url, options));
    }
}
