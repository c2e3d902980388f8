package dev.lockstep.jdbc;

import dev.lockstep.postgres.sink.internal.PostgresSinkProvider;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkProvider;

/**
 * Keeps a real table for each view. A reader of it sees whole revisions only, and their position with them.
 *
 * <pre>{@code
 * engine.publishTo(PostgresSink.to("postgres://app@localhost/reports",
 *         ConnectorOptions.none().withCredentials(() -> Credentials.ofPassword(vault.read("reports")))));
 * }</pre>
 */
public final class PostgresSink {
    private PostgresSink() {}

    /**
     * A sink to {@code postgres://user@host:port/database}, which connects once it is attached. Its tables are in the schema
     * {@code lockstep}, unless the URL has {@code ?schema=NAME}. The password comes from PGPASSWORD or ~/.pgpass.
     * The URL also takes {@code sslmode}, {@code sslrootcert}, {@code sslcert} and {@code sslkey}.
     */
    public static SinkConnector to(String url) {
        return to(url, ConnectorOptions.none());
    }

    /** The same, with credentials that are asked for at each connection. */
    public static SinkConnector to(String url, ConnectorOptions options) {
        SinkProvider provider = new PostgresSinkProvider();
        return provider.connector(provider.urlForm().parse(url), options);
    }
}
