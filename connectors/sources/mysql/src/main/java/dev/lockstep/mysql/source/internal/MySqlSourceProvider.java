package dev.lockstep.mysql.source.internal;

import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.mysql.source.internal.log.BinlogConnectorSettings;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlHosts;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;

/** Serves the URLs {@code mysql://} and {@code mariadb://} as sources. The options' properties are Debezium's. */
public final class MySqlSourceProvider implements SourceProvider {
    @Override
    public UrlForm urlForm() {
        return MySqlAddress.URL_FORM;
    }

    @Override
    public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
        MySqlHosts hosts = MySqlHosts.of(url, options);
        PassedProperties passed = BinlogConnectorSettings.checked(options.properties(), hosts.first());
        return context -> new MySqlSource(hosts, passed, context.notices());
    }
}
