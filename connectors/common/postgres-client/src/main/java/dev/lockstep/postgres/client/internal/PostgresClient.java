package dev.lockstep.postgres.client.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Opens connections, and reads the driver's errors, the same way for the source and the sink. */
public final class PostgresClient {
    public static final String UNABLE_TO_CONNECT = "08001";

    private static final int OLDEST_VERSION = 14;
    private static final int FIRST_WITH_TRANSACTION_TIMEOUT = 17;

    /** Overrides the defaults of the server and the role. Timeouts come first, since a role's may be too short for the rest. */
    private static final String SETTINGS = """
            SET statement_timeout = 0;
            SET idle_session_timeout = 0;
            SET idle_in_transaction_session_timeout = 0;
            SET TimeZone = 'UTC';
            SET IntervalStyle = postgres;
            SET row_security = off;
            SET default_transaction_isolation = 'read committed';
            """;

    private PostgresClient() {}

    /**
     * Sets a session up after its login, or closes the connection.
     *
     * @param settings the caller's own SET statements
     * @param ifTooOld the error for a server that Lockstep does not support
     */
    public static Connection setUp(Connection connection, String settings, ErrorCode ifTooOld) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(settingsFor(connection, ifTooOld) + settings);
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** The SET statements that all of Lockstep's work needs, each on a line of its own. */
    public static String settingsFor(Connection connection, ErrorCode ifTooOld) throws SQLException {
        int version = connection.getMetaData().getDatabaseMajorVersion();
        if (version < OLDEST_VERSION) {
            throw ifTooOld.error(
                    "the server is PostgreSQL " + version + ", and Lockstep needs " + OLDEST_VERSION + " or later");
        }
        return (version < FIRST_WITH_TRANSACTION_TIMEOUT ? "" : "SET transaction_timeout = 0;\n") + SETTINGS;
    }

    /** Whether the server itself has answered the login. A pooler makes up the process number that it gives there. */
    public static boolean isDirect(Connection connection) throws SQLException {
        return processOf(connection) == connection.unwrap(PGConnection.class).getBackendPID();
    }

    /** The server process that runs the connection's next statement. */
    public static int processOf(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
            row.next();
            return row.getInt(1);
        }
    }

    /** Logs in to the chosen host or else the primary, and leaves the session as the server sets it up. */
    public static Connection logIn(PostgresAddress address, Properties properties) throws SQLException {
        PostgresAddress host = PrimarySearch.resolve(address);
        Properties login;
        try {
            login = host.login();
        } catch (RuntimeException e) {
            // A store of secrets can be down too, so this counts as an outage. The exception is not kept as the cause:
            // it may hold a secret, or look like a failure of the database's own TLS.
            throw new SQLException(
                    "the supplier of credentials threw " + e.getClass().getName(), UNABLE_TO_CONNECT);
        }
        login.putAll(properties);
        // The URL's limit goes before the caller's.
        Optional.ofNullable(host.parameters().get(PostgresAddress.CONNECT_TIMEOUT))
                .ifPresent(seconds -> login.setProperty("connectTimeout", seconds));
        return requireNonNull(new Driver().connect(host.jdbcUrl(), login));
    }

    /** An identifier as SQL writes it. */
    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** The fields of an error that came from the server, and nothing for any other. */
    public static Optional<ServerErrorMessage> serverMessage(@Nullable Throwable failure) {
        return failure instanceof PSQLException driver
                ? Optional.ofNullable(driver.getServerErrorMessage())
                : Optional.empty();
    }

    /** The message alone, without the severity and the position that the driver adds. */
    public static String messageOf(SQLException failure) {
        return serverMessage(failure)
                .map(ServerErrorMessage::getMessage)
                .orElseGet(() -> String.valueOf(failure.getMessage()));
    }
}
