package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.SourceConnections;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Opens Debezium's connections the way that the source opens its own. The password therefore stays out of Debezium's
 * settings, and is asked for at each connection.
 *
 * <p>Debezium creates this class by name and gives it only text, so its settings carry a key by which the address is
 * looked up here.
 */
public final class DebeziumConnections implements JdbcConnection.ConnectionFactory {
    static final String ADDRESS_KEY = "lockstep.address";

    private static final Map<String, PostgresAddress> ADDRESSES = new ConcurrentHashMap<>();

    static String register(PostgresAddress address) {
        String key = UUID.randomUUID().toString();
        ADDRESSES.put(key, address);
        return key;
    }

    static void unregister(String key) {
        ADDRESSES.remove(key);
    }

    @Override
    public Connection connect(JdbcConfiguration config) throws SQLException {
        PostgresAddress address = ADDRESSES.get(config.getString(ADDRESS_KEY));
        if (address == null) {
            throw new SQLException("the stream has been closed");
        }
        boolean forReplication = config.hasKey("replication");
        Connection connection = SourceConnections.open(address, forReplication);
        return TableMetadataHider.on(forReplication ? RelationMessageRewriter.on(connection) : connection);
    }
}
