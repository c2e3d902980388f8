package dev.lockstep.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One database of a {@link ScratchPostgres}. */
public record ScratchDatabase(int port, String name) {
    /** The address as Lockstep, psql and pgbench take it. */
    public String url() {
        return "postgres://postgres@127.0.0.1:" + port + "/" + name;
    }

    /** The address of this database in several servers, such as a primary and its standby. */
    public String urlOn(ScratchPostgres... servers) {
        return Stream.of(servers)
                .map(server -> "127.0.0.1:" + server.port())
                .collect(Collectors.joining(",", "postgres://postgres@", "/" + name));
    }

    /** A superuser's connection in UTC, for the caller to close. */
    public Connection connect() throws SQLException {
        Connection connection =
                DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + port + "/" + name, "postgres", "");
        // The driver starts each session in the JVM's time zone.
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET TIME ZONE 'UTC'");
        }
        return connection;
    }

    /** Runs statements on a new connection. They form one transaction, unless they say otherwise. */
    public void execute(String script) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(script);
        } catch (SQLException e) {
            throw refused(script, e);
        }
    }

    /** The first column of a query's result, as text. */
    public List<@Nullable String> column(String query) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<@Nullable String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw refused(query, e);
        }
    }

    /** The answer to a query for one truth value. */
    public boolean holds(String query) {
        return column(query).equals(List.of("t"));
    }

    private static IllegalStateException refused(String sql, SQLException cause) {
        return new IllegalStateException(cause.getMessage() + "\nin: " + sql, cause);
    }
}
