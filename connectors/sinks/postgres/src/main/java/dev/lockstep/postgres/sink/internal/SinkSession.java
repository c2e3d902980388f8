package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresClient;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * One connection, whose errors are catalogued. Outside {@link #begin} and {@link #commit} it holds no transaction.
 *
 * <p>A pooler may lend the server's session to other clients between two transactions. Behind one, each transaction therefore has
 * settings of its own, and nothing is prepared by name.
 */
final class SinkSession implements AutoCloseable {
    static final String APPLICATION = "lockstep sink";

    private static final int REPLY_TIMEOUT_MILLIS = 60_000;
    private static final int COPY_CHUNK_BYTES = 64 << 10;
    /** The planner's settings make it find a row by its index, whatever the statistics say. */
    private static final String SETTINGS = """
            SET array_nulls = on;
            SET lock_timeout = '5s';
            SET enable_seqscan = off;
            SET enable_bitmapscan = off;
            SET jit = off""";

    interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private interface Call<T> {
        T run() throws SQLException;
    }

    private final Connection connection;
    private final String schema;
    /** Behind a pooler, the statements that set each transaction up. */
    private Optional<String> localSettings = Optional.empty();

    private boolean inTransaction;

    private SinkSession(Connection connection, String schema) {
        this.connection = connection;
        this.schema = schema;
    }

    static SinkSession open(PostgresAddress address, String schema) {
        SinkSession session = new SinkSession(attempt(() -> PostgresClient.logIn(address, driverProperties())), schema);
        try {
            session.setUp();
            session.awaitRepliesFor(REPLY_TIMEOUT_MILLIS);
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private void setUp() {
        String settings = attempt(() -> PostgresClient.settingsFor(connection, ErrorCode.SINK_REFUSED)) + SETTINGS;
        try {
            if (PostgresClient.isDirect(connection)) {
                execute(settings);
            } else {
                connection.unwrap(PGConnection.class).setPrepareThreshold(0);
                localSettings = Optional.of(settings.replaceAll("(?m)^SET ", "SET LOCAL "));
            }
        } catch (SQLException e) {
            throw PostgresSinkErrors.of(e);
        }
    }

    private static Properties driverProperties() {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", APPLICATION);
        // The driver then sends its own settings with the login, and not as SET statements.
        properties.setProperty("assumeMinServerVersion", "9.4");
        properties.setProperty("connectTimeout", "5");
        properties.setProperty("socketTimeout", "10");
        properties.setProperty("socketFactory", ObservedSocketFactory.class.getName());
        return properties;
    }

    String schema() {
        return PostgresClient.quote(schema);
    }

    /** A name in the sink's schema, as SQL writes it. */
    String qualify(String name) {
        return schema() + "." + PostgresClient.quote(name);
    }

    /** Says whether this call began the transaction. */
    boolean begin() {
        if (inTransaction) {
            return false;
        }
        inTransaction = true;
        update("BEGIN ISOLATION LEVEL READ COMMITTED;" + localSettings.orElse(""));
        return true;
    }

    void commit() {
        update("COMMIT");
        inTransaction = false;
    }

    void rollback() {
        update("ROLLBACK");
        inTransaction = false;
    }

    /** Runs statements that have no parameters, so that a question mark in them is an operator. */
    void execute(String sql) {
        withSettings(() -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                return statement.execute(sql);
            }
        });
    }

    /** Gives the number of rows that it changed. */
    long update(String sql, @Nullable Object... parameters) {
        return withSettings(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, parameters);
                statement.execute();
                return statement.getLargeUpdateCount();
            }
        });
    }

    <T> List<T> query(String sql, Reader<T> reader, @Nullable Object... parameters) {
        return withSettings(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, parameters);
                try (ResultSet rows = statement.executeQuery()) {
                    List<T> found = new ArrayList<>();
                    while (rows.next()) {
                        found.add(reader.read(rows));
                    }
                    return found;
                }
            }
        });
    }

    boolean isTrue(String condition, @Nullable Object... parameters) {
        return query("SELECT " + condition, row -> row.getBoolean(1), parameters)
                .get(0);
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] parameters) throws SQLException {
        for (int index = 0; index < parameters.length; index++) {
            statement.setObject(index + 1, parameters[index]);
        }
    }

    /** Adds lines of COPY's text format, up to the first null, and gives the number of rows that the table took. */
    long copy(String table, Supplier<byte @Nullable []> lines) {
        return withSettings(() -> {
            CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY " + table + " FROM STDIN");
            ByteArrayOutputStream chunk = new ByteArrayOutputStream();
            for (byte[] line = lines.get(); line != null; line = lines.get()) {
                chunk.writeBytes(line);
                if (chunk.size() >= COPY_CHUNK_BYTES) {
                    copy.writeToCopy(chunk.toByteArray(), 0, chunk.size());
                    chunk.reset();
                }
            }
            copy.writeToCopy(chunk.toByteArray(), 0, chunk.size());
            return copy.endCopy();
        });
    }

    /** Runs work on a whole table, which may take any time, with no socket timeout. After an error the session is of no more use. */
    <T> T withoutTimeout(Supplier<T> work) {
        awaitRepliesFor(0);
        T result = work.get();
        awaitRepliesFor(REPLY_TIMEOUT_MILLIS);
        return result;
    }

    private void awaitRepliesFor(int millis) {
        try {
            connection.setNetworkTimeout(Runnable::run, millis);
        } catch (SQLException e) {
            throw PostgresSinkErrors.of(e);
        }
    }

    /** Behind a pooler, a statement outside a transaction gets one of its own. */
    private <T> T withSettings(Call<T> call) {
        if (localSettings.isEmpty() || !begin()) {
            return attempt(call);
        }
        T result;
        try {
            result = attempt(call);
        } catch (RuntimeException e) {
            try {
                rollback();
            } catch (LockstepException lost) {
                e.addSuppressed(lost);
            }
            throw e;
        }
        commit();
        return result;
    }

    private static <T> T attempt(Call<T> call) {
        try {
            return call.run();
        } catch (SQLException e) {
            throw PostgresSinkErrors.of(e);
        }
    }

    /** Shuts the socket without a wait. The server drops what is not committed. */
    private void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            throw PostgresSinkErrors.of(e);
        }
    }

    @Override
    public void close() {
        if (inTransaction) {
            // A clean close sends a Terminate message, which could block behind a COPY that the server no longer reads.
            abort();
            return;
        }
        try {
            connection.close();
        } catch (SQLException e) {
            throw PostgresSinkErrors.of(e);
        }
    }
}
