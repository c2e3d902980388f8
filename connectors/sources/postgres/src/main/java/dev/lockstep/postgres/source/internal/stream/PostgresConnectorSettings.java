package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.debezium.engine.internal.EngineSettings;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

/** How Debezium is set up to stream, and to do nothing else. */
public final class PostgresConnectorSettings {
    private static final List<PassedProperties.Ban> BANS = List.of(
            new PassedProperties.Ban(
                    "slot\\..*|publication\\..*|publish\\..*|plugin\\.name|lsn\\.flush\\.mode|flush\\.lsn\\.source",
                    "Lockstep manages the slot and the publication, so that no change is lost; the URL's ?publication= names one that exists"),
            new PassedProperties.Ban("replica\\.identity\\..*", "Lockstep alters no table"));

    private PostgresConnectorSettings() {}

    /** Refuses those of a user's properties that must not go on top of these settings. */
    public static PassedProperties checked(Map<String, String> properties, PostgresAddress address) {
        PassedProperties passed = new PassedProperties(properties);
        if (!properties.isEmpty()) {
            Properties own = of(address, ReplicationSlot.nameOf(UUID.randomUUID()), new WalPosition("", 0));
            passed.check(own, BANS, PostgresConnectorConfig.ALL_FIELDS);
        }
        return passed;
    }

    public static Properties of(PostgresAddress address, String slot, WalPosition start) {
        // With lsn_proc in the offset, Debezium would search the log for its place, remembering each LSN of the first
        // transaction, and then connect again. The server can start at a transaction's end unaided.
        String offset = "{\"lsn\":" + start.lsn() + ",\"lsn_commit\":" + start.lsn() + "}";
        Properties settings = EngineSettings.of(slot, PostgresConnector.class, offset);
        settings.setProperty("converters", "cells");
        settings.setProperty("cells.type", CellConverter.class.getName());
        settings.setProperty("database.hostname", address.host());
        settings.setProperty("database.port", Integer.toString(address.port()));
        settings.setProperty("database.user", address.user());
        settings.setProperty("database.dbname", address.database());
        settings.setProperty("database.connection.factory.class", DebeziumConnections.class.getName());

        // Debezium creates neither the slot nor the publication.
        settings.setProperty("plugin.name", "pgoutput");
        settings.setProperty("slot.name", slot);
        settings.setProperty("publication.name", Publication.given(address).orElse(slot));
        settings.setProperty("publication.autocreate.mode", "disabled");

        settings.setProperty("lsn.flush.mode", "connector");

        // The publication chooses the tables. A list of names here would silently drop a renamed table's changes.
        settings.setProperty("table.ignore.builtin", "false");

        // What is logged is permanent, so nothing may be lost on the way.
        settings.setProperty("provide.transaction.metadata", "true");
        settings.setProperty("skipped.operations", "none");

        settings.setProperty("unavailable.value.placeholder", UUID.randomUUID().toString());

        settings.setProperty("message.prefix.exclude.list", ".*");
        // Fail and stop promptly.
        settings.setProperty("slot.max.retries", "1");
        settings.setProperty("slot.retry.delay.ms", "100");

        settings.setProperty("status.update.interval.ms", "1000");

        return settings;
    }
}
