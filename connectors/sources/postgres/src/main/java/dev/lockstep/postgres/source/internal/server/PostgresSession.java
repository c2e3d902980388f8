package dev.lockstep.postgres.source.internal.server;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.client.internal.PrimarySearch;
import dev.lockstep.postgres.client.internal.ServerRole;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.copy.CopyDual;
import org.postgresql.copy.CopyOut;

/** A connection whose failures are catalogued errors. One thread at a time may use it. */
public final class PostgresSession implements AutoCloseable {
    private static final Duration NOTICEABLE_WAIT = Duration.ofSeconds(1);
    private static final Duration LIVENESS_INTERVAL = Duration.ofSeconds(10);
    private static final String SYNTAX_ERROR = "42601";
    private static final String TOO_MANY_CONNECTIONS = "53300";

    private final PostgresAddress address;
    private final Connection connection;

    private PostgresSession(PostgresAddress address, Connection connection) {
        this.address = address;
        this.connection = connection;
    }

    private static PostgresSession open(PostgresAddress address, Properties driverProperties) {
        PostgresSession session;
        try {
            PostgresAddress host = PrimarySearch.resolve(address);
            session = new PostgresSession(host, SourceConnections.open(host, driverProperties));
        } catch (SQLException e) {
            throw PostgresFailures.atLogin(address, e);
        }
        try {
            return new PostgresSession(session.addressOfServer(), session.connection);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** One host name can lead to another server at any time, for which nothing holds that was checked of the first. */
    private PostgresAddress addressOfServer() {
        Instant start = queryOne(
                "SELECT pg_postmaster_start_time()",
                row -> row.getObject(1, OffsetDateTime.class).toInstant());
        if (!address.serverStart().orElse(start).equals(start)) {
            throw ErrorCode.SOURCE_UNAVAILABLE
                    .error("the server has been restarted, or another one answers in its place")
                    .with(Fact.SOURCE, address);
        }
        return address.inServerStartedAt(start);
    }

    public static PostgresSession open(PostgresAddress address) {
        return open(address, new Properties());
    }

    /** A session for a short question to a host that may well be down. */
    public static PostgresSession openBriefly(PostgresAddress address) {
        return open(address, PrimarySearch.quickly());
    }

    /** A session that also takes the commands of the replication protocol. */
    public static PostgresSession openForReplication(PostgresAddress address) {
        return openForReplication(address, new Properties());
    }

    /** The same with further properties for the driver. */
    public static PostgresSession openForReplication(PostgresAddress address, Properties driverProperties) {
        return open(address, SourceConnections.forReplication(driverProperties));
    }

    public static String quote(RelationName name) {
        return (name.schema() == null ? "" : PostgresClient.quote(name.schema()) + ".")
                + PostgresClient.quote(name.name());
    }

    /** The text of an array, for a parameter or a literal. */
    public static String array(Collection<Long> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
    }

    /** Leads to the very server that this session has reached, or fails. */
    public PostgresAddress address() {
        return address;
    }

    public int majorVersion() {
        try {
            return connection.getMetaData().getDatabaseMajorVersion();
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    public ServerRole role() {
        return queryOne(ServerRole.QUERY, ServerRole::read);
    }

    /** The present timeline, as a session for replication tells it. A pooler may have made an ordinary session of that. */
    public long timeline() {
        try {
            return queryOne("IDENTIFY_SYSTEM", row -> row.getLong("timeline"));
        } catch (LockstepException e) {
            throw e.getCause() instanceof SQLException sql && SYNTAX_ERROR.equals(sql.getSQLState())
                    ? Poolers.noReplication(e.plainMessage()).with(Fact.SOURCE, address)
                    : e;
        }
    }

    public void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    public <T> List<T> query(String sql, Reader<T> reader, Object... parameters) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            List<T> results = new ArrayList<>();
            if (statement.execute()) {
                for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
                    results.add(reader.read(rows));
                }
            }
            return results;
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    public <T> T queryOne(String sql, Reader<T> reader, Object... parameters) {
        return query(sql, reader, parameters).get(0);
    }

    /** As {@link #queryOne}, but the server keeps the statement from its first use on. The driver would wait for the fifth. */
    public <T> T queryPrepared(String sql, Reader<T> reader) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.unwrap(PGStatement.class).setPrepareThreshold(1);
            ResultSet row = statement.executeQuery();
            row.next();
            return reader.read(row);
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    /** The answer to a query for one truth value. */
    public boolean holds(String sql, Object... parameters) {
        return queryOne(sql, row -> row.getBoolean(1), parameters);
    }

    /** Runs a statement that may wait for other transactions however long they take. A stop or the server's loss ends it. */
    public <T> List<T> queryWithoutTimeout(String sql, Reader<T> reader, StopSignal stop, Runnable whenSlow) {
        Duration usual = readTimeout();
        setReadTimeout(Duration.ZERO);
        CompletableFuture<List<T>> result = CompletableFuture.supplyAsync(
                () -> query(sql, reader), task -> new Thread(task, "lockstep-postgres-statement").start());
        try {
            Deadline nextCheck = Deadline.after(NOTICEABLE_WAIT);
            boolean told = false;
            while (!result.isDone()) {
                stop.pause(StopSignal.TICK);
                if (nextCheck.hasPassed()) {
                    if (!told) {
                        told = true;
                        whenSlow.run();
                    }
                    requireServerAlive();
                    nextCheck = Deadline.after(LIVENESS_INTERVAL);
                }
            }
            List<T> rows = result.join();
            setReadTimeout(usual);
            return rows;
        } catch (CompletionException e) {
            throw PostgresFailures.of(address, e);
        } finally {
            if (!result.isDone()) {
                cancel();
            }
        }
    }

    /** A connection that only waits would never learn that the server's machine has died. */
    private void requireServerAlive() {
        try {
            openBriefly(address).close();
        } catch (LockstepException e) {
            boolean isFull = e.getCause() instanceof SQLException sql && TOO_MANY_CONNECTIONS.equals(sql.getSQLState());
            if (e.code() == ErrorCode.SOURCE_UNAVAILABLE && !isFull) {
                throw e;
            }
        }
    }

    /** Hands over the lines of a COPY TO STDOUT, with only one in memory at a time. */
    public void copy(String sql, Consumer<byte[]> lines) {
        // A scan can cross many dead pages between two rows.
        setReadTimeout(Duration.ofMinutes(15));
        try {
            CopyOut copy = connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql);
            for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
                lines.accept(line);
            }
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    /** Starts a command after which both sides send, as START_REPLICATION does. */
    public CopyDual copyDual(String sql) {
        try {
            return connection.unwrap(PGConnection.class).getCopyAPI().copyDual(sql);
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    private Duration readTimeout() {
        try {
            return Duration.ofMillis(connection.getNetworkTimeout());
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    /** Sets how long the server may stay silent before it counts as lost. Zero is for ever. */
    public void setReadTimeout(Duration limit) {
        try {
            connection.setNetworkTimeout(Runnable::run, (int) limit.toMillis());
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    /** Cuts the connection under whichever thread is using it. */
    public void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    private void cancel() {
        try {
            connection.unwrap(PGConnection.class).cancelQuery();
            abort();
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw PostgresFailures.of(address, e);
        }
    }

    @FunctionalInterface
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }
}
