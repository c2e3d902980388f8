package dev.lockstep.debezium.internal;

import static java.util.stream.Collectors.joining;

import io.debezium.connector.postgresql.PostgresConnector;
import java.util.List;
import java.util.Properties;
import java.util.UUID;

/** How Debezium is set up to stream, and to do nothing else. */
final class DebeziumSettings {
    /** Debezium reads the definition of every table that it is not told to skip, and stops at one of these. */
    private static final String TABLES_WITH_AMBIGUOUS_COLUMNS = """
            SELECT DISTINCT nspname || '.' || relname
            FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p', 'v', 'm', 'f')
            GROUP BY nspname, relname, lower(attname::text COLLATE "default") HAVING count(*) > 1""";

    private DebeziumSettings() {}

    static Properties of(Session session, String slot, Position start) {
        Address address = session.address();
        Properties settings = new Properties();
        settings.setProperty("name", slot);
        settings.setProperty("topic.prefix", slot);
        settings.setProperty("connector.class", PostgresConnector.class.getName());
        settings.setProperty("database.hostname", address.host());
        settings.setProperty("database.port", Integer.toString(address.port()));
        settings.setProperty("database.user", address.user());
        settings.setProperty("database.dbname", address.database());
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
        List<String> unreadable = session.query(TABLES_WITH_AMBIGUOUS_COLUMNS, row -> exactPattern(row.getString(1)));
        if (!unreadable.isEmpty()) {
            settings.setProperty("table.exclude.list", String.join(",", unreadable));
        }

        // What is logged is permanent, so nothing may be lost on the way.
        settings.setProperty("provide.transaction.metadata", "true");
        settings.setProperty("skipped.operations", "none");
        settings.setProperty("include.unknown.datatypes", "true");
        settings.setProperty("decimal.handling.mode", "string");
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

    /** Debezium splits its lists at commas and ignores case. */
    private static String exactPattern(String name) {
        return name.codePoints()
                .mapToObj(c -> "\\x{" + Integer.toHexString(c) + "}")
                .collect(joining("", "(?-i:", ")"));
    }
}
