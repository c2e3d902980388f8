package dev.lockstep.postgres.source.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.lockstep.postgres.client.internal.DriverSocketFactory;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.net.Socket;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Puts a {@link ReplicationSocket} beneath a session. The driver creates this class by name and gives it only text, so the
 * socket comes back under a key.
 */
public final class ReplicationSocketFactory extends DriverSocketFactory {
    /** For each login under way, its latest socket. The driver may try several, with TLS and without. */
    private static final Map<String, ReplicationSocket> LATEST = new ConcurrentHashMap<>();

    private final String key;

    record Connected(PostgresSession session, ReplicationSocket socket) {}

    /** The driver calls this. */
    public ReplicationSocketFactory(String key) {
        this.key = key;
    }

    static Connected connect(PostgresAddress address) {
        String key = UUID.randomUUID().toString();
        Properties properties = new Properties();
        properties.setProperty("socketFactory", ReplicationSocketFactory.class.getName());
        properties.setProperty("socketFactoryArg", key);
        try {
            PostgresSession session = PostgresSession.openForReplication(address, properties);
            return new Connected(session, requireNonNull(LATEST.get(key)));
        } finally {
            LATEST.remove(key);
        }
    }

    @Override
    public Socket createSocket() {
        ReplicationSocket socket = new ReplicationSocket();
        LATEST.put(key, socket);
        return socket;
    }
}
