package dev.lockstep.benchmarks.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.ChangeEventFormat;
import java.util.Properties;

/**
 * Embedded Debezium that only counts its records: {@code EmptyHandler PORT DATABASE SLOT COUNT REPORTS}. It ends after so
 * many, and may report each with a byte on standard output. It polls and batches as Lockstep has it do.
 */
public final class EmptyHandler {
    private final boolean reports;
    private long remaining;

    private EmptyHandler(long count, boolean reports) {
        this.remaining = count;
        this.reports = reports;
    }

    public static void main(String[] arguments) {
        EmptyHandler handler = new EmptyHandler(Long.parseLong(arguments[3]), Boolean.parseBoolean(arguments[4]));
        DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                .using(settings(arguments[0], arguments[1], arguments[2]))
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
        if (reports) {
            System.out.write(new byte[records], 0, records);
            System.out.flush();
        }
        remaining -= records;
        if (remaining <= 0) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static Properties settings(String port, String database, String slot) {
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
        settings.setProperty("publication.name", "handler");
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
