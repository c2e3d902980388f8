package dev.lockstep.postgres.source.internal.server;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresClient;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.PGReplicationConnection;

/** A connection whose failures are catalogued errors. One thread at a time may use it. */
public final class PostgresSession implements AutoCloseable {
    private static final Duration NOTICEABLE_WAIT = Duration.ofSeconds(1);

    private final PostgresAddress address;
    private final Connection connection;

    private PostgresSession(PostgresAddress address, Properties driverProperties) {
        this.address = address;
        try {
            connection = SourceConnections.open(address, driverProperties);
        } catch (SQLException e) {
            throw PostgresFailures.atLogin(address, e);
        }
    }

    public static PostgresSession open(PostgresAddress address) {
        return new PostgresSession(address, new Properties());
    }

    /** A session that also takes the commands of the replication protocol. */
    public static PostgresSession openForReplication(PostgresAddress address) {
        return openForReplication(address, new Properties());
    }

    /** The same with further properties for the driver. */
    public static PostgresSession openForReplication(PostgresAddress address, Properties driverProperties) {
        return new PostgresSession(address, SourceConnections.forReplication(driverProperties));
    }

    public static String quote(RelationName name) {
        return (name.schema() == null ? "" : PostgresClient.quote(name.schema()) + ".")
                + PostgresClient.quote(name.name());
    }

    /** The text of an array, for a parameter or a literal. */
    public static String array(Collection<Long> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
    }

    public PostgresAddress address() {
        return address;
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

    /** The answer to a query for one truth value. */
    public boolean holds(String sql, Object... parameters) {
        return queryOne(sql, row -> row.getBoolean(1), parameters);
    }

    /** Runs a statement that may wait for other transactions however long they take. A stop cancels it. */
    public <T> List<T> queryWithoutTimeout(String sql, Reader<T> reader, StopSignal stop, Runnable whenSlow) {
        setReadTimeout(Duration.ZERO);
        CompletableFuture<List<T>> result = CompletableFuture.supplyAsync(
                () -> query(sql, reader), task -> new Thread(task, "lockstep-postgres-statement").start());
        try {
            Deadline slow = Deadline.after(NOTICEABLE_WAIT);
            boolean told = false;
            while (!result.isDone()) {
                stop.pause(StopSignal.TICK);
                if (!told && slow.hasPassed()) {
                    told = true;
                    whenSlow.run();
                }
            }
            return result.join();
        } catch (CompletionException e) {
            throw PostgresFailures.of(address, e);
        } finally {
            if (!result.isDone()) {
                cancel();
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

    public PGReplicationConnection replication() throws SQLException {
        return connection.unwrap(PGConnection.class).getReplicationAPI();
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
