package dev.lockstep.postgres.source.internal.server;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/**
 * Opens every connection of the source. They all get the same settings, so that the snapshot and the stream
 * print each value alike, whatever the defaults of the server, the role and the JVM.
 */
public final class SourceConnections {
    public static final String APPLICATION = "lockstep";

    private static final String SETTINGS = """
            SET lock_timeout = 0;
            SET bytea_output = hex;
            SET extra_float_digits = 3;
            SET lc_monetary = 'C';
            SET synchronous_commit = local;
            SET default_transaction_read_only = off;
            SELECT set_config('wal_sender_timeout', '1min', false)
            WHERE current_setting('wal_sender_timeout')::interval BETWEEN '1ms' AND '1min'""";

    private SourceConnections() {}

    /** Adds the driver's properties that make a connection take the commands of the replication protocol. */
    static Properties forReplication(Properties driverProperties) {
        Properties properties = new Properties();
        properties.setProperty("replication", "database");
        properties.setProperty("preferQueryMode", "simple");
        properties.putAll(driverProperties);
        return properties;
    }

    static Connection open(PostgresAddress address, Properties driverProperties) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", APPLICATION);
        properties.setProperty("assumeMinServerVersion", "9.4");
        properties.setProperty("socketTimeout", "60");
        properties.putAll(driverProperties);
        try {
            return PostgresClient.setUp(logIn(address, properties), SETTINGS, ErrorCode.SOURCE_SETUP);
        } catch (LockstepException e) {
            throw e.with(Fact.SOURCE, address);
        }
    }

    private static Connection logIn(PostgresAddress address, Properties properties) throws SQLException {
        Connection connection = PostgresClient.logIn(address, properties);
        try {
            Poolers.requireOwnProcess(connection, address);
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }
}
