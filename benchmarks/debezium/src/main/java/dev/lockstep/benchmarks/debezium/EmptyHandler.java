package dev.lockstep.benchmarks.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.ChangeEventFormat;
import java.util.Properties;

/** Embedded Debezium that only counts its records, and ends after so many: {@code EmptyHandler PORT DATABASE PUBLICATION SLOT COUNT}. */
public final class EmptyHandler {
    private long remaining;

    private EmptyHandler(long count) {
        this.remaining = count;
    }

    public static void main(String[] arguments) {
        EmptyHandler handler = new EmptyHandler(Long.parseLong(arguments[4]));
        DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                .using(settings(arguments[0], arguments[1], arguments[2], arguments[3]))
                .using((success, message, failure) -> {
                    System.err.println(message);
                    Runtime.getRuntime().halt(1);
                })
                .notifying((records, committer) -> {
                    handler.count(records.size());
                    if (!records.isEmpty()) {
                        committer.markProcessed(records.get(records.size() - 1));
                    }
                    committer.markBatchFinished();
                })
                .build()
                .run();
    }

    private void count(int records) {
        remaining -= records;
        if (remaining <= 0) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static Properties settings(String port, String database, String publication, String slot) {
        Properties settings = new Properties();
        settings.setProperty("name", slot);
        settings.setProperty("topic.prefix", slot);
        settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        settings.setProperty("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
        settings.setProperty("database.hostname", "127.0.0.1");
        settings.setProperty("database.port", port);
        settings.setProperty("database.user", "postgres");
        settings.setProperty("database.dbname", database);
        settings.setProperty("plugin.name", "pgoutput");
        settings.setProperty("slot.name", slot);
        settings.setProperty("publication.name", publication);
        settings.setProperty("publication.autocreate.mode", "disabled");
        settings.setProperty("snapshot.mode", "no_data");
        settings.setProperty("extended.headers.enabled", "false");
        settings.setProperty("poll.interval.ms", "10");
        settings.setProperty("statistics.metrics.enabled", "false");
        settings.setProperty("max.batch.size", "4096");
        settings.setProperty("max.queue.size", "8192");
        settings.setProperty("record.processing.threads", "1");
        return settings;
    }
}
