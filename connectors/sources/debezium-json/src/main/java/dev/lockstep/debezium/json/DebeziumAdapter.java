package dev.lockstep.debezium.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.debezium.json.internal.adapter.AdapterSource;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.spi.source.SourceConnector;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.util.List;
import java.util.Objects;
import java.util.Properties;

/**
 * Feeds an engine from a DebeziumEngine of your own, on PostgreSQL. The flow declares the tables.
 *
 * <pre>{@code
 * properties.setProperty("provide.transaction.metadata", "true");
 * properties.setProperty("skipped.operations", "none");
 * properties.setProperty("offset.flush.interval.ms", "0");
 *
 * DebeziumAdapter adapter = new DebeziumAdapter(properties);
 * executor.execute(DebeziumEngine.create(Json.class).using(properties).notifying(adapter).build());
 * // Attach adapter.source() to the Lockstep engine.
 * }</pre>
 *
 * <p>A record is marked as processed only once its transaction is durable in the store, and what Debezium sends again
 * is dropped. An adapter serves one attachment: it holds Debezium back until that starts, and throws to Debezium once
 * it has ended. docs/guides/kafka-source.md gives the rules.
 */
public final class DebeziumAdapter implements DebeziumEngine.ChangeConsumer<ChangeEvent<String, String>> {
    private final AdapterSource source;

    /** An adapter for a store that already has its snapshot. A new store needs the connector's properties. */
    public DebeziumAdapter() {
        this(new Properties());
    }

    /**
     * An adapter that knows how Debezium is set up.
     *
     * @param connector the DebeziumEngine's properties, which say how to read values that the events leave ambiguous
     */
    public DebeziumAdapter(Properties connector) {
        source = new AdapterSource(ConnectorSettings.of(connector));
    }

    /** What to attach to the Lockstep engine. */
    public SourceConnector source() {
        return context -> source.open(context.notices());
    }

    @Override
    public void handleBatch(
            List<ChangeEvent<String, String>> records,
            DebeziumEngine.RecordCommitter<ChangeEvent<String, String>> committer)
            throws InterruptedException {
        int settled = source.deliver(records.stream()
                .map(event -> Objects.requireNonNullElse(event.value(), "").getBytes(UTF_8))
                .toList());
        // Marking a record covers all before it. Debezium must not resume inside a transaction, so only a record
        // between two
        // is marked.
        if (settled > 0) {
            committer.markProcessed(records.get(settled - 1));
        }
        committer.markBatchFinished();
    }
}
