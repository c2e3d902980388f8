package dev.lockstep.postgres.source.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.postgres.client.internal.Address;
import dev.lockstep.postgres.client.internal.Tls;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.postgresql.Driver;

/**
 * Opens every connection, Debezium's too. So the password stays out of Debezium's settings, and the snapshot and the
 * stream print each value alike, whatever the defaults of the server, the role and the JVM.
 */
public final class Connections implements JdbcConnection.ConnectionFactory {
    static final String APPLICATION = "lockstep";

    private static final int OLDEST_VERSION = 14;
    /** The timeouts come first, since a role's own may be too short even for the rest. */
    private static final String SESSION_SETTINGS = """
            SET statement_timeout = 0;
            SET lock_timeout = 0;
            SET idle_session_timeout = 0;
            SET idle_in_transaction_session_timeout = 0;
            SET TimeZone = 'UTC';
            SET IntervalStyle = postgres;
            SET bytea_output = hex;
            SET extra_float_digits = 3;
            SET lc_monetary = 'C';
            SET row_security = off;
            SET synchronous_commit = local;
            SET default_transaction_read_only = off;
            SET default_transaction_isolation = 'read committed';
            SELECT set_config('wal_sender_timeout', '1min', false)
              WHERE current_setting('wal_sender_timeout')::interval BETWEEN '1ms' AND '1min'""";

    private static final int FIRST_WITH_TRANSACTION_TIMEOUT = 17;

    @Override
    public Connection connect(JdbcConfiguration config) throws SQLException {
        Map<String, String> tls = Tls.PARAMETERS.stream()
                .filter(config::hasKey)
                .collect(Collectors.toMap(name -> name, config::getString));
        Address address =
                new Address(config.getUser(), config.getHostname(), config.getPort(), config.getDatabase(), tls);
        boolean forReplication = config.hasKey("replication");
        Connection connection = open(address, forReplication);
        return HiddenTables.on(forReplication ? LabelledStream.on(connection) : connection);
    }

    static Connection open(Address address, boolean forReplication) throws SQLException {
        Connection connection = requireNonNull(new Driver().connect(address.jdbcUrl(), login(address, forReplication)));
        try (Statement statement = connection.createStatement()) {
            int version = connection.getMetaData().getDatabaseMajorVersion();
            if (version < OLDEST_VERSION) {
                throw ErrorCode.SOURCE_SETUP
                        .error("the server is PostgreSQL " + version + ", and Lockstep needs " + OLDEST_VERSION
                                + " or later")
                        .with(Fact.SOURCE, address);
            }
            statement.execute((version < FIRST_WITH_TRANSACTION_TIMEOUT ? "" : "SET transaction_timeout = 0;")
                    + SESSION_SETTINGS);
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private static Properties login(Address address, boolean forReplication) {
        Properties login = address.login();
        login.setProperty("ApplicationName", APPLICATION);
        login.setProperty("assumeMinServerVersion", "9.4");
        login.setProperty("socketTimeout", "60");
        if (forReplication) {
            login.setProperty("replication", "database");
            login.setProperty("preferQueryMode", "simple");
        }
        return login;
    }
}
