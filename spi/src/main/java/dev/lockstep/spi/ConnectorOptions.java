package dev.lockstep.spi;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a source or a sink is told beside its URL. It is immutable.
 *
 * <pre>{@code
 * ConnectorOptions options = ConnectorOptions.none()
 *         .withCredentials(() -> Credentials.ofPassword(vault.read("shop")));
 * SourceConnector shop = SourceConnector.of("postgres://app@localhost/shop", options);
 * }</pre>
 */
public final class ConnectorOptions {
    private static final ConnectorOptions NONE = new ConnectorOptions(Map.of(), Map.of(), null);

    private final Map<String, String> properties;
    private final Map<String, Object> clientProperties;
    private final @Nullable Supplier<Credentials> credentials;

    private ConnectorOptions(
            Map<String, String> properties,
            Map<String, Object> clientProperties,
            @Nullable Supplier<Credentials> credentials) {
        this.properties = Map.copyOf(properties);
        this.clientProperties = Map.copyOf(clientProperties);
        this.credentials = credentials;
    }

    /** No properties and no credentials. */
    public static ConnectorOptions none() {
        return NONE;
    }

    /** Replaces the {@link #properties}. */
    public ConnectorOptions withProperties(Map<String, String> newProperties) {
        return new ConnectorOptions(newProperties, clientProperties, credentials);
    }

    /** Replaces the {@link #clientProperties} with a copy of these, their defaults included. */
    public ConnectorOptions withClientProperties(Properties client) {
        Map<String, Object> copy = new HashMap<>();
        client.stringPropertyNames().forEach(name -> copy.put(name, client.getProperty(name)));
        client.forEach((name, value) -> copy.put(name.toString(), value));
        return new ConnectorOptions(properties, copy, credentials);
    }

    /** Has the connector ask {@code supplier} at each connection, on any of its threads, so a password may rotate. */
    public ConnectorOptions withCredentials(Supplier<Credentials> supplier) {
        return new ConnectorOptions(properties, clientProperties, requireNonNull(supplier, "supplier"));
    }

    /** The connector's own properties. For Lockstep's sources they are Debezium's, which {@code --debezium} gives. */
    public Map<String, String> properties() {
        return properties;
    }

    /** The properties of the client library beneath the connector, such as Kafka's for SASL or TLS. */
    public Map<String, Object> clientProperties() {
        return clientProperties;
    }

    /** Whether the program supplies credentials. A connector that cannot use them should refuse, not ignore them. */
    public boolean hasCredentials() {
        return credentials != null;
    }

    /**
     * Asks the program for the credentials as they are now. Call it for each connection, and do not keep the answer.
     *
     * @return nothing if the program supplies none, in which case the connector looks in its usual places
     */
    public Optional<Credentials> credentials() {
        return Optional.ofNullable(credentials)
                .map(supplier -> requireNonNull(supplier.get(), "the supplier of credentials gave null"));
    }

    /** Leaves out the values, which may be secrets. */
    @Override
    public String toString() {
        return "properties " + properties.keySet() + ", client properties " + clientProperties.keySet()
                + (hasCredentials() ? ", credentials" : "");
    }
}
