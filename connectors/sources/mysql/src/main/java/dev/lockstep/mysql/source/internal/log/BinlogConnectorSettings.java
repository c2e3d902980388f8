package dev.lockstep.mysql.source.internal.log;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import dev.lockstep.debezium.engine.internal.EngineSettings;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlTls;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import io.debezium.config.Configuration;
import io.debezium.connector.mariadb.MariaDbConnector;
import io.debezium.connector.mariadb.MariaDbConnectorConfig;
import io.debezium.connector.mysql.MySqlConnector;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;

/** How Debezium is set up to stream, and to do nothing else. */
public final class BinlogConnectorSettings {
    private static final List<PassedProperties.Ban> BANS = List.of(new PassedProperties.Ban(
            "gtid\\..*|binlog\\.buffer\\.size",
            "Lockstep finds its place in the log, and takes every transaction from there"));

    private static final String HOST = "database.hostname";
    private static final String KEY_RETRIEVAL = "driver.allowPublicKeyRetrieval";
    private static final String AUTHORITIES = "driver.serverSslCert";

    private BinlogConnectorSettings() {}

    /** Refuses those of a user's properties that must not go on top of these settings. */
    public static PassedProperties checked(Map<String, String> properties, MySqlAddress address) {
        PassedProperties passed = new PassedProperties(properties);
        if (!properties.isEmpty()) {
            BinlogPosition anywhere = new BinlogPosition("", 0, 0, "");
            passed.check(of(address, ServerProduct.MYSQL, anywhere), BANS, MySqlConnectorConfig.ALL_FIELDS);
            passed.check(of(address, ServerProduct.MARIADB, anywhere), BANS, MariaDbConnectorConfig.ALL_FIELDS);
        }
        return passed;
    }

    static Properties of(MySqlAddress address, ServerProduct product, BinlogPosition start) {
        String offset = "{\"file\":\"" + start.file() + "\",\"pos\":" + start.offset() + "}";
        // The server drops a reader when another comes with the same id.
        int serverId = ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE);
        Properties settings = EngineSettings.of(
                "lockstep_" + serverId,
                product == ServerProduct.MYSQL ? MySqlConnector.class : MariaDbConnector.class,
                offset);
        settings.setProperty("database.server.id", Integer.toString(serverId));
        settings.setProperty(HOST, address.host());
        settings.setProperty("database.port", Integer.toString(address.port()));
        settings.setProperty("database.user", address.user());

        settings.setProperty("database.ssl.mode", address.tls().mode().in(product));
        settings.setProperty(KEY_RETRIEVAL, String.valueOf(address.tls().trustsOfferedKey()));
        // MySQL's driver refuses a server whose zone has a name such as CEST.
        settings.setProperty(
                product == ServerProduct.MYSQL ? "database.connectionTimeZone" : "database.timezone", "+00:00");

        // The position and the tables' histories are Lockstep's own.

        settings.setProperty("gtid.ignore.on.recovery", "true");
        settings.setProperty("internal.log.position.check.enable", "false");
        settings.setProperty("schema.history.internal", EmptySchemaHistory.class.getName());

        // The client would reconnect in the middle of a transaction. The interval still paces the server's heartbeats.
        settings.setProperty("connect.keep.alive", "false");
        settings.setProperty("connect.keep.alive.interval.ms", "5000");

        return settings;
    }

    static void trust(Properties settings, MySqlTls tls, Path scratch) {
        tls.writeTrustStore(scratch).ifPresent(store -> {
            settings.setProperty("database.ssl.truststore", store.toString());
            settings.setProperty("database.ssl.truststore.password", MySqlTls.STORE_PASSWORD);
            settings.setProperty(AUTHORITIES, tls.authorities().orElseThrow().toString());
        });
    }

    static void protectPassword(BinaryLogClient client, Configuration settings) {
        if (!settings.getBoolean(KEY_RETRIEVAL, false)) {
            client.setSocketFactory(NoKeyRequestSocket::new);
        }
    }

    /** The client would look an address up in reverse, and hold the certificate to the name that it found. */
    static void checkHostAsGiven(BinaryLogClient client, Configuration settings) {
        if (client.getSSLMode() == SSLMode.VERIFY_IDENTITY) {
            Optional<Path> authorities =
                    Optional.ofNullable(settings.getString(AUTHORITIES)).map(Path::of);
            client.setSslSocketFactory(plain -> MySqlTls.checkingHost(plain, settings.getString(HOST), authorities));
            client.setSSLMode(SSLMode.VERIFY_CA);
        }
    }
}
