package dev.lockstep.debezium;

import dev.lockstep.postgres.source.internal.PostgresSource;
import dev.lockstep.spi.source.SourceConnector;
import java.util.Map;

/**
 * PostgreSQL as a source. docs/guides/postgresql.md gives the set-up.
 *
 * <pre>{@code
 * SourceConnector shop = Postgres.source("postgres://app@localhost/shop");
 *
 * // The same, with a password that the program supplies at each connection.
 * SourceConnector vaulted = SourceConnector.of(
 *         "postgres://app@localhost/shop",
 *         ConnectorOptions.none().withCredentials(() -> Credentials.ofPassword(vault.read("shop"))));
 * }</pre>
 */
public final class Postgres {
    private Postgres() {}

    /**
     * Follows a database through a replication slot. Nothing connects until an engine attaches it.
     *
     * @param url {@code postgres://user@host:port/database}. The password comes from PGPASSWORD or the pgpass file.
     *     It takes the parameters {@code publication}, {@code sslmode}, {@code sslrootcert}, {@code sslcert} and {@code sslkey}.
     */
    public static SourceConnector source(String url) {
        return source(url, Map.of());
    }

    /**
     * As {@link #source(String)}. PostgreSQL is read without Debezium, so properties that tune its sizes and timing are ignored
     * with a warning, and any other is refused when an engine attaches the source.
     */
    public static SourceConnector source(String url, Map<String, String> debezium) {
        Map<String, String> properties = Map.copyOf(debezium);
        return context -> PostgresSource.of(url, properties, context.notices());
    }
}
