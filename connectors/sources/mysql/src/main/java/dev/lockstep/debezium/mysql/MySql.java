package dev.lockstep.debezium.mysql;

import dev.lockstep.mysql.source.internal.MySqlSource;
import dev.lockstep.spi.source.SourceConnector;
import java.util.Map;

/**
 * MySQL or MariaDB as a source. docs/guides/mysql.md gives the set-up.
 *
 * <pre>{@code
 * SourceConnector shop = MySql.source("mysql://app@localhost/shop");
 *
 * // The same, with a password that the program supplies at each connection.
 * SourceConnector vaulted = SourceConnector.of(
 *         "mysql://app@localhost/shop",
 *         ConnectorOptions.none().withCredentials(() -> Credentials.ofPassword(vault.read("shop"))));
 * }</pre>
 */
public final class MySql {
    private MySql() {}

    /**
     * Follows a server through its binary log. Nothing connects until an engine attaches it.
     *
     * @param url {@code mysql://user@host:port/database}, or the same with {@code mariadb}. The password comes from MYSQL_PWD or
     *     {@code ~/.my.cnf}. It takes the parameters {@code sslmode} and {@code sslrootcert}.
     */
    public static SourceConnector source(String url) {
        return source(url, Map.of());
    }

    /**
     * As {@link #source(String)}, with properties for the Debezium connector. Those that would break one of Lockstep's
     * promises are refused when an engine attaches the source.
     */
    public static SourceConnector source(String url, Map<String, String> debezium) {
        Map<String, String> properties = Map.copyOf(debezium);
        return context -> MySqlSource.of(url, properties, context.notices());
    }
}
