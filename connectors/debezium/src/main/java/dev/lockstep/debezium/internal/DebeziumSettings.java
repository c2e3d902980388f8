package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.postgres.Address;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

/** How Debezium is set up to stream, and to do nothing else. */
final class DebeziumSettings {
    private static final List<PassedProperties.Ban> BANS = List.of(
            new PassedProperties.Ban(
                    "slot\\..*|publication\\..*|publish\\..*|plugin\\.name|lsn\\.flush\\.mode|flush\\.lsn\\.source",
                    "Lockstep manages the slot and the publication, so that no change is lost"),
            new PassedProperties.Ban("replica\\.identity\\..*", "Lockstep alters no table"));

    private DebeziumSettings() {}

    /** Refuses those of a user's properties that must not go on top of these settings. */
    static PassedProperties checked(Map<String, String> properties, Address address) {
        PassedProperties passed = new PassedProperties(properties);
        if (!properties.isEmpty()) {
            Properties own = of(address, Attachment.nameOf(UUID.randomUUID()), new Position("", 0));
            passed.check(own, BANS, PostgresConnectorConfig.ALL_FIELDS);
        }
        return passed;
    }

    static Properties of(Address address, String slot, Position start) {
        Properties settings = new Properties();
        settings.setProperty("name", slot);
        settings.setProperty("topic.prefix", slot);
        settings.setProperty("connector.class", PostgresConnector.class.getName());
        settings.setProperty("database.hostname", address.host());
        settings.setProperty("database.port", Integer.toString(address.port()));
        settings.setProperty("database.user", address.user());
        settings.setProperty("database.dbname", address.database());
        address.parameters().forEach((name, value) -> settings.setProperty("database." + name, value));
        settings.setProperty("database.connection.factory.class", Connections.class.getName());

        // The slot, the publication, the snapshot and the position are Lockstep's own.
        settings.setProperty("plugin.name", "pgoutput");
        settings.setProperty("slot.name", slot);
        settings.setProperty("publication.name", slot);
        settings.setProperty("publication.autocreate.mode", "disabled");
        settings.setProperty("snapshot.mode", "no_data");
        settings.setProperty("offset.storage", DurableOffset.class.getName());
        settings.setProperty(DurableOffset.START_LSN, Long.toString(start.lsn()));
        settings.setProperty("lsn.flush.mode", "connector");

        // The publication chooses the tables. A list of names here would silently drop a renamed table's changes.
        settings.setProperty("table.ignore.builtin", "false");

        // What is logged is permanent, so nothing may be lost on the way.
        settings.setProperty("provide.transaction.metadata", "true");
        settings.setProperty("skipped.operations", "none");

        settings.setProperty("unavailable.value.placeholder", UUID.randomUUID().toString());
        settings.setProperty("converters", "cells");
        settings.setProperty("cells.type", CellConverter.class.getName());
        settings.setProperty("tombstones.on.delete", "false");
        settings.setProperty("message.prefix.exclude.list", ".*");
        settings.setProperty("extended.headers.enabled", "false");

        // Low latency within bounded memory.
        settings.setProperty("poll.interval.ms", "10");
        settings.setProperty("max.batch.size", "4096");
        settings.setProperty("max.queue.size", "8192");
        settings.setProperty("max.queue.size.in.bytes", Integer.toString(16 << 20));
        settings.setProperty("record.processing.threads", "1");

        // Fail and stop promptly. Lockstep reconnects by itself, after checking that it is the same database.
        settings.setProperty("errors.max.retries", "0");
        settings.setProperty("slot.max.retries", "1");
        settings.setProperty("slot.retry.delay.ms", "100");
        settings.setProperty("retriable.restart.connector.wait.ms", "100");
        settings.setProperty("status.update.interval.ms", "1000");
        settings.setProperty("executor.shutdown.timeout.ms", "500");
        return settings;
    }
}
